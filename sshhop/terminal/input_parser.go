package terminal

import (
	"bytes"
	"unicode/utf8"
)

// The markers around a bracketed paste.
const (
	PasteStartMarker = "\x1b[200~"
	PasteEndMarker   = "\x1b[201~"
)

// oldMouse starts a mouse report in the oldest encoding. Any three bytes follow.
const oldMouse = "\x1b[M"

type inputState int

const (
	inputIdle      inputState = iota
	inputChar                 // inside a UTF-8 character, which an Esc for Alt may precede
	inputEsc                  // after Esc
	inputSequence             // inside CSI or SS3
	inputMouse                // after oldMouse
	inputString               // inside OSC, DCS or APC
	inputStringEsc            // after an Esc that may end a string
	inputPaste
)

// inputParser is the state machine behind a Decoder. It has no clock.
type inputParser struct {
	events []Event

	state  inputState
	held   []byte // the unfinished event; in a paste, what may be the start of PasteEndMarker
	passed int    // how much of held has been passed on already
	paused bool   // the input has paused inside this event
}

func (p *inputParser) unfinished() bool { return len(p.held) > 0 }

func (p *inputParser) parse(input []byte) {
	for len(input) > 0 {
		if p.state == inputPaste && len(p.held) == 0 && input[0] != esc {
			text, _, _ := bytes.Cut(input, []byte{esc})
			p.held, input = append(p.held, text...), input[len(text):]
			p.finish(PasteText, Key{}, inputPaste)
		} else if p.step(input[0]) {
			input = input[1:]
		}
	}
}

// step reports whether it took c. If not, c has ended an event and starts the next.
func (p *inputParser) step(c byte) (took bool) {
	switch p.state {
	case inputIdle:
		if c == esc {
			p.hold(c, inputEsc)
		} else {
			p.addToChar(c)
		}
	case inputChar:
		if utf8.RuneStart(c) {
			p.finish(Report, Key{}, inputIdle)
			return false
		}
		p.addToChar(c)
	case inputEsc:
		return p.afterEsc(c)
	case inputSequence:
		return p.inSequence(c)
	case inputMouse:
		p.hold(c, inputMouse)
		if len(p.held) == len(oldMouse)+3 {
			p.finish(Report, Key{}, inputIdle)
		}
	case inputString:
		return p.inString(c)
	case inputStringEsc:
		return p.afterEscInString(c)
	case inputPaste:
		if c != PasteEndMarker[len(p.held)] {
			p.finish(PasteText, Key{}, inputPaste)
			return false
		}
		p.hold(c, inputPaste)
		if len(p.held) == len(PasteEndMarker) {
			p.finish(PasteEnd, Key{}, inputIdle)
		}
	}
	return true
}

func (p *inputParser) addToChar(c byte) {
	p.hold(c, inputChar)
	text, mods := p.held, Mods(0)
	if text[0] == esc {
		text, mods = text[1:], Alt
	}
	if !utf8.FullRune(text) {
		return
	}
	if char, _ := utf8.DecodeRune(text); utf8.Valid(text) {
		p.finish(KeyEvent, legacyKey(char, mods), inputIdle)
	} else {
		p.finish(Report, Key{}, inputIdle)
	}
}

func (p *inputParser) afterEsc(c byte) (took bool) {
	switch {
	case c == '[' || c == 'O':
		p.hold(c, inputSequence)
	case isStringStart(c):
		p.hold(c, inputString)
	case c == esc || p.passed > 0:
		p.finish(KeyEvent, Key{Code: esc}, inputIdle)
		return false
	default:
		p.addToChar(c)
	}
	return true
}

func (p *inputParser) inSequence(c byte) (took bool) {
	if c < ' ' || c > '~' || len(p.held) >= maxSequence {
		p.abandon()
		return false
	}
	switch p.hold(c, inputSequence); {
	case !isFinal(c):
	case string(p.held) == PasteStartMarker:
		p.finish(PasteStart, Key{}, inputPaste)
	case string(p.held) == oldMouse:
		p.state = inputMouse
	default:
		if key, ok := sequenceKey(string(p.held[2:len(p.held)-1]), c); ok {
			p.finish(KeyEvent, key, inputIdle)
		} else if p.held[1] == 'O' { // only keys use SS3
			p.finish(KeyEvent, Key{Code: KeyFunction}, inputIdle)
		} else {
			p.finish(Report, Key{}, inputIdle)
		}
	}
	return true
}

// inString takes control characters as part of an answer, so that a program cannot
// have the terminal type a key by quoting it. After a pause one ends the string,
// since what looked like a string's start may have been a key with Alt.
func (p *inputParser) inString(c byte) (took bool) {
	switch {
	case c == esc:
		p.hold(c, inputStringEsc)
	case c == bel && p.held[1] == byte(OSC):
		p.hold(c, inputString)
		p.finish(Report, Key{}, inputIdle)
	case c < ' ' && p.paused:
		p.abandon()
		return false
	default:
		p.hold(c, inputString)
		if len(p.held) >= maxString {
			p.passOn(Report, Key{})
			p.held, p.passed = p.held[:3], 3 // enough to show the kind, and that it has text
		}
	}
	return true
}

func (p *inputParser) afterEscInString(c byte) (took bool) {
	if c == '\\' {
		p.hold(c, inputString)
		p.finish(Report, Key{}, inputIdle)
		return true
	}
	// The Esc has cut the string short, and starts the next event.
	escPassed := p.passed == len(p.held)
	p.held = p.held[:len(p.held)-1]
	p.abandon()
	p.hold(esc, inputEsc)
	if escPassed {
		p.passed = 1
	}
	return false
}

// abandon ends a sequence or string that will not be completed. If it got no
// further than its two opening bytes, those were a key with Alt, or Esc and a key.
func (p *inputParser) abandon() {
	switch {
	case len(p.held) != 2:
		p.finish(Report, Key{}, inputIdle)
	case p.passed > 0:
		p.finish(KeyEvent, Key{Code: rune(p.held[1])}, inputIdle)
	default:
		p.finish(KeyEvent, Key{Code: rune(p.held[1]), Mods: Alt}, inputIdle)
	}
}

// pause passes on all that is held, since no more input has come. What cannot have
// been typed stays open, so that a slow link does not turn its rest into keys.
func (p *inputParser) pause() {
	switch {
	case p.state == inputPaste:
		p.passOn(PasteText, Key{})
	case p.state == inputEsc:
		p.finish(KeyEvent, Key{Code: esc}, inputIdle)
	case p.state != inputChar && len(p.held) == 2:
		p.abandon()
	case p.unfinished():
		p.passOn(Report, Key{})
		p.paused = true
	}
}

func (p *inputParser) hold(c byte, next inputState) {
	p.held, p.state = append(p.held, c), next
}

// passOn makes an event of the held bytes that no event has yet.
func (p *inputParser) passOn(kind EventKind, key Key) {
	if p.passed < len(p.held) {
		p.events = append(p.events, Event{Kind: kind, Key: key, Raw: bytes.Clone(p.held[p.passed:]), rest: p.passed > 0 && kind != PasteStart})
		p.passed = len(p.held)
	}
}

func (p *inputParser) finish(kind EventKind, key Key, next inputState) {
	p.passOn(kind, key)
	p.state, p.held, p.passed, p.paused = next, p.held[:0], 0, false
}
