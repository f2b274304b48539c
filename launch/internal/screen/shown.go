package screen

import (
	"bytes"

	"aid/sshhop/terminal"
)

// Text returns the screen's characters, with a line feed between rows. It leaves
// out the blanks at the end of each row, and the blank rows at the bottom.
func (s *Screen) Text() string {
	var text []byte
	for _, r := range s.grid.rows {
		for _, c := range r.cells {
			text = c.appendText(text)
		}
		text = append(bytes.TrimRight(text, " "), '\n')
	}
	return string(bytes.TrimRight(text, "\n"))
}

// Visible is [Screen.Lines] without the scrollback.
func (s *Screen) Visible() []byte { return s.Lines(len(withoutBlankEnd(s.grid.rows))) }

// Scanner has the program's title, reports and modes. Output goes to Feed, and never to it.
func (s *Screen) Scanner() *terminal.Scanner { return &s.scanner }
