package tty

import (
	"io"
	"slices"

	"aid/sshhop/terminal"
)

// OnTyping returns a writer for a terminal's input, which calls typed whenever that
// holds a key or a paste.
func OnTyping(typed func()) io.Writer {
	return terminal.NewDecoder(func(events []terminal.Event) {
		if slices.ContainsFunc(events, isTyped) {
			typed()
		}
	})
}

// isTyped is false for what a terminal reports by itself, for the release of a key,
// and for a modifier on its own.
func isTyped(event terminal.Event) bool {
	return event.Kind != terminal.Report && !event.Key.Released && event.Key.Code != terminal.KeyModifier
}
