package terminal

import (
	"bytes"
	"unicode/utf8"
)

// Handler receives the parts of a program's output, in order. The slices are only
// valid during the call.
type Handler interface {
	// Text is whole characters, control characters among them.
	Text(p []byte)
	// Escape is Esc and one more byte, or two, as in Esc ( B. Then intermediate is not 0.
	Escape(intermediate, final byte)
	// CSI is Esc [, all that lies between, and the final byte.
	CSI(params []byte, final byte)
	// String is a whole control string of at most 8 KiB, such as "0;title".
	String(kind StringKind, text []byte)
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

	intermediate byte
	partial      []byte // the first bytes of a character
	// offset counts the bytes parsed, and start is where the latest sequence began.
	offset, start int64
}

func (p *outputParser) parse(output []byte, h Handler) {
	for len(output) > 0 {
		plain := 0
		switch p.state { //nolint:exhaustive // the others go byte by byte
		case outputText:
			plain = bytes.IndexByte(output, esc)
			if plain < 0 {
				plain = len(output)
			}
			p.text(output[:plain], h)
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
		p.offset += int64(plain)
		if plain == len(output) {
			return
		}
		p.offset++
		p.step(output[plain:plain+1], h)
		output = output[plain+1:]
	}
}

// step takes one byte that is not plain text, a parameter or the text of a string.
func (p *outputParser) step(one []byte, h Handler) {
	if p.state == outputStringEsc && one[0] != '\\' {
		p.start = p.offset - 2 // that Esc did not end the string, but began a sequence
	}
	switch c := one[0]; {
	case c == can || c == sub:
		p.state = outputText
	case c == esc && p.state == outputString:
		p.state = outputStringEsc
	case c == esc:
		p.state, p.start, p.partial = outputEsc, p.offset-1, p.partial[:0]
	case p.state == outputString && c == bel && p.kind == OSC, p.state == outputStringEsc && c == '\\':
		p.state = outputText
		if !p.tooLong {
			h.String(p.kind, p.held)
		}
	case p.state == outputString:
		p.hold(one, maxString)
	case c < ' ':
		h.Text(one) // a terminal obeys a control character in the middle of a sequence
		if p.state == outputStringEsc {
			p.state = outputEsc
		}
	case c > '~':
		p.state = outputText
		p.text(one, h)
	case p.state == outputCSI:
		p.state = outputText
		if !p.tooLong {
			h.CSI(p.held, c)
		}
	case c < '0':
		p.state, p.intermediate = outputIntermediate, c
	case p.state == outputIntermediate:
		p.state = outputText
		h.Escape(p.intermediate, c)
	case c == '[':
		p.state, p.held, p.tooLong = outputCSI, p.held[:0], false
	case isStringStart(c) || isOutputStringStart(c):
		p.state, p.kind, p.held, p.tooLong = outputString, StringKind(c), p.held[:0], false
	default:
		p.state = outputText
		h.Escape(0, c)
	}
}

// isOutputStringStart knows the strings that only programs send: SOS, PM, and the
// window name of tmux and screen. In input, the same bytes are keys with Alt.
func isOutputStringStart(c byte) bool { return c == 'X' || c == '^' || c == 'k' }

// text passes on whole characters, and keeps the first bytes of one that is cut short.
func (p *outputParser) text(text []byte, h Handler) {
	if len(p.partial) > 0 {
		for len(text) > 0 && !utf8.RuneStart(text[0]) && !utf8.FullRune(p.partial) {
			p.partial, text = append(p.partial, text[0]), text[1:]
		}
		if len(text) == 0 && !utf8.FullRune(p.partial) {
			return
		}
		h.Text(p.partial)
	}
	whole := len(text)
	for i := len(text) - 1; i >= max(len(text)-(utf8.UTFMax-1), 0); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRune(text[i:]) {
				whole = i
			}
			break
		}
	}
	h.Text(text[:whole])
	p.partial = append(p.partial[:0], text[whole:]...)
}

func (p *outputParser) hold(part []byte, limit int) {
	p.tooLong = p.tooLong || len(p.held)+len(part) > limit
	if !p.tooLong {
		p.held = append(p.held, part...)
	}
}

func (p *outputParser) unfinished() (start, end int64) {
	if p.state == outputText {
		return p.offset - int64(len(p.partial)), p.offset
	}
	return p.start, p.offset
}

func (p *outputParser) inString() bool { return p.state == outputString || p.state == outputStringEsc }
