package tty

import (
	"errors"

	"aid/sshhop/terminal"
)

// NoEscape is the escape character that no key types.
const NoEscape rune = -1

// Exits are the ways to leave a command from the keyboard.
type Exits struct {
	// Escape, between Enter and a dot, leaves it.
	Escape rune
	// Detach is a control character that does so on its own, or 0.
	Detach rune
}

// How the user left a command. Each reads on from "left the host".
var (
	ErrEscaped  = errors.New("at your request")
	ErrDetached = errors.New("by the detach key")
)

// WatchExits returns a function that passes a terminal's input on, until the user types one of
// the exits. Then it calls leave, once. Input is never altered, but an escape character at the
// start of a line waits for what follows.
func WatchExits(pass func([]terminal.Event), exits Exits, leave func(how error)) func([]terminal.Event) {
	e := escape{Exits: exits}
	return func(events []terminal.Event) {
		if e.how() != nil {
			return
		}
		if input := e.filter(events); len(input) > 0 {
			pass(input)
		}
		if e.how() != nil {
			leave(e.how())
		}
	}
}

// IsTyped is false for what a terminal reports by itself, for the release of a key,
// and for a modifier on its own.
func IsTyped(event terminal.Event) bool {
	return event.Kind != terminal.Report && !event.Key.Released && event.Key.Code != terminal.KeyModifier
}

// escape watches input for the exits.
type escape struct {
	Exits
	stage escapeStage
	held  []terminal.Event // the escape character
}

type escapeStage int

const (
	lineStart escapeStage = iota
	midLine
	afterChar
	escaped
	detached
)

// how returns the exit that was typed, or nil.
func (e *escape) how() error {
	switch e.stage {
	case escaped:
		return ErrEscaped
	case detached:
		return ErrDetached
	}
	return nil
}

// filter returns the events to pass on.
func (e *escape) filter(events []terminal.Event) (input []terminal.Event) {
	for _, event := range events {
		before := e.stage
		if e.stage = e.next(event); e.how() != nil {
			break
		}
		input, e.held = append(input, e.held...), nil
		if before == lineStart && e.stage == afterChar {
			e.held = []terminal.Event{event}
		} else {
			input = append(input, event)
		}
	}
	return input
}

// next returns the stage after event. Only typed keys make up an exit: a paste
// holds none, and a report, a release or Shift on its own does not break one.
func (e *escape) next(event terminal.Event) escapeStage {
	if !IsTyped(event) {
		return e.stage
	}
	switch char, ok := event.Key.Char(); {
	case event.Kind != terminal.KeyEvent || !ok:
		return midLine
	case char == e.Detach && char != 0:
		return detached
	case e.stage == afterChar && char == '.':
		return escaped
	case e.stage == lineStart && char == e.Escape:
		return afterChar
	case char == '\r' || char == '\n':
		return lineStart
	default:
		return midLine
	}
}
