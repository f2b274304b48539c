package screen

import (
	"bytes"
	"slices"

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

// Visible is [Screen.Lines] for all of the screen, and none of the scrollback.
func (s *Screen) Visible() []byte { return s.grid.appendLines(nil, withoutBlankEnd(s.grid.rows)) }

// Lines returns the bytes that print the last n lines of the scrollback and the screen,
// with their styles and links, and nothing else. A line that has wrapped counts once.
func (s *Screen) Lines(n int) []byte {
	g := &s.grid
	out, open := slices.Clone(lastLines(g.history.text, n)), g.history.open
	if g.alternate() {
		out, open = g.appendLines(out, open), nil // that line goes on in the main screen
	}
	return lastLines(g.appendLines(out, slices.Concat(open, withoutBlankEnd(g.rows))), n)
}

// HasDropped reports whether the scrollback lacks earlier lines that the program has not erased.
func (s *Screen) HasDropped() bool { return s.grid.history.cut }

// appendLines appends rows as lines, the last of which ends with them.
func (g *grid) appendLines(out []byte, rows []row) []byte {
	for _, r := range rows {
		out = r.appendLine(out, &g.links)
	}
	if len(out) > 0 && out[len(out)-1] != '\n' {
		out = append(out, "\r\n"...)
	}
	return out
}

// Scanner has the program's title, reports and modes. Output goes to Feed, and never to it.
func (s *Screen) Scanner() *terminal.Scanner { return &s.scanner }
