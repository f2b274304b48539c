package terminal

import "bytes"

// outputHandler receives the parts of a program's output. The slices are only
// valid during the call.
type outputHandler interface {
	text(p []byte)
	escape(final byte)
	csi(params []byte, final byte)
	controlString(kind StringKind, text []byte)
}

type outputState int

const (
	outputText         outputState = iota
	outputEsc                      // after Esc
	outputIntermediate             // inside a longer escape sequence, such as Esc ( B
	outputCSI
	outputString
	outputStringEsc // after an Esc that may end a string
)

// outputParser splits output as a terminal in UTF-8 mode does. The 8-bit controls
// mean nothing to it, since their bytes are part of ordinary characters: the
// string terminator 0x9C is in ✳.
type outputParser struct {
	state   outputState
	kind    StringKind
	held    []byte // the parameters, or the text of the string, so far
	tooLong bool   // they did not fit, and will not be reported
}

func (p *outputParser) parse(output []byte, h outputHandler) {
	for len(output) > 0 {
		plain := 0
		switch p.state { //nolint:exhaustive // the others go byte by byte
		case outputText:
			if plain = bytes.IndexByte(output, esc); plain < 0 {
				plain = len(output)
			}
			h.text(output[:plain])
		case outputCSI:
			for plain < len(output) && ' ' <= output[plain] && output[plain] < '@' {
				plain++
			}
			p.hold(output[:plain], maxSequence)
		case outputString:
			for plain < len(output) && output[plain] >= ' ' {
				plain++
			}
			p.hold(output[:plain], maxString)
		}
		if plain == len(output) {
			return
		}
		p.step(output[plain:plain+1], h)
		output = output[plain+1:]
	}
}

// step takes one byte that is not plain text, a parameter or the text of a string.
func (p *outputParser) step(one []byte, h outputHandler) {
	switch c := one[0]; {
	case c == can || c == sub:
		p.state = outputText
	case c == esc && p.state == outputString:
		p.state = outputStringEsc
	case c == esc:
		p.state = outputEsc
	case p.state == outputString && c == bel && p.kind == OSC, p.state == outputStringEsc && c == '\\':
		if p.state = outputText; !p.tooLong {
			h.controlString(p.kind, p.held)
		}
	case p.state == outputString:
		p.hold(one, maxString)
	case c < ' ':
		h.text(one) // a terminal obeys a control character in the middle of a sequence
		if p.state == outputStringEsc {
			p.state = outputEsc
		}
	case c > '~':
		p.state = outputText
		h.text(one)
	case p.state == outputCSI:
		if p.state = outputText; !p.tooLong {
			h.csi(p.held, c)
		}
	case c < '0':
		p.state = outputIntermediate
	case p.state == outputIntermediate:
		p.state = outputText
	case c == '[':
		p.state, p.held, p.tooLong = outputCSI, p.held[:0], false
	case isStringStart(c):
		p.state, p.kind, p.held, p.tooLong = outputString, StringKind(c), p.held[:0], false
	default:
		p.state = outputText
		h.escape(c)
	}
}

func (p *outputParser) hold(part []byte, limit int) {
	if p.tooLong = p.tooLong || len(p.held)+len(part) > limit; !p.tooLong {
		p.held = append(p.held, part...)
	}
}

func (p *outputParser) inString() bool { return p.state == outputString || p.state == outputStringEsc }
