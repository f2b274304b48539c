package tty

import (
	"io"

	"aid/sshhop/terminal"
)

// NoEscape is the escape character that no key types.
const NoEscape rune = -1

// Relay passes a terminal's input on to a command, until reading fails or the user
// types the escape: Enter, escapeChar and a dot. Then it calls leave, once. Input
// is never altered, but an escapeChar at the start of a line waits for what follows.
func Relay(to io.Writer, from io.Reader, escapeChar rune, leave func()) {
	e := escape{char: escapeChar}
	left := make(chan struct{})
	decoder := terminal.NewDecoder(func(events []terminal.Event) {
		if e.stage == complete {
			return
		}
		if input := e.filter(events); len(input) > 0 {
			_, _ = to.Write(input) // on a dead link the escape must still be seen
		}
		if e.stage == complete {
			close(left)
			leave()
		}
	})
	defer decoder.Flush()
	buf := make([]byte, 4096)
	for {
		n, err := from.Read(buf)
		if _, _ = decoder.Write(buf[:n]); err != nil {
			return
		}
		select {
		case <-left:
			return
		default:
		}
	}
}

// escape watches input for the escape.
type escape struct {
	char  rune
	stage escapeStage
	held  []byte // the escape character, as the terminal sent it
}

type escapeStage int

const (
	lineStart escapeStage = iota
	midLine
	afterChar
	complete
)

// filter returns the bytes to pass on.
func (e *escape) filter(events []terminal.Event) (input []byte) {
	for _, event := range events {
		before := e.stage
		if e.stage = e.next(event); e.stage == complete {
			break
		}
		input, e.held = append(input, e.held...), nil
		if before == lineStart && e.stage == afterChar {
			e.held = event.Raw
		} else {
			input = append(input, event.Raw...)
		}
	}
	return input
}

// next returns the stage after event. Only typed keys make up the escape: a paste
// holds none, and a report, a release or Shift on its own does not break one.
func (e *escape) next(event terminal.Event) escapeStage {
	if event.Kind == terminal.Report || event.Key.Released || event.Key.Code == terminal.KeyModifier {
		return e.stage
	}
	switch char, ok := event.Key.Char(); {
	case event.Kind != terminal.KeyEvent || !ok:
		return midLine
	case e.stage == afterChar && char == '.':
		return complete
	case e.stage == lineStart && char == e.char:
		return afterChar
	case char == '\r' || char == '\n':
		return lineStart
	default:
		return midLine
	}
}
