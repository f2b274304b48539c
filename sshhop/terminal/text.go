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
	var text textOnly
	new(outputParser).parse([]byte(output), &text)
	return Printable(strings.ReplaceAll(string(text), "\r", ""))
}

// textOnly is a Handler that keeps the text and drops the rest.
type textOnly []byte

func (t *textOnly) Text(p []byte)           { *t = append(*t, p...) }
func (*textOnly) Escape(_, _ byte)          {}
func (*textOnly) CSI([]byte, byte)          {}
func (*textOnly) String(StringKind, []byte) {}
