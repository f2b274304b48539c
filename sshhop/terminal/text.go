package terminal

import (
	"strings"
	"unicode"
)

// Printable replaces the control characters in text with "?", so that text from
// a file or a host cannot drive the terminal. Line feeds and tabs stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, text)
}

// Text returns what a program wrote for a terminal as Printable text, without its
// colours, its other escape sequences and its carriage returns.
func Text(output string) string {
	inSequence := false
	return Printable(strings.Map(func(r rune) rune {
		if r == '\x1b' || inSequence {
			inSequence = !unicode.IsLetter(r)
			return -1
		}
		if r == '\r' {
			return -1
		}
		return r
	}, output))
}
