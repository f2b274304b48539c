package predict

import (
	"slices"
	"strings"

	"aid/launch/internal/screen"
)

// canvas collects the rows of a screen as a guess would change them.
type canvas struct {
	view screen.View
	rows map[int][]screen.Cell
}

// copyRow makes row y a copy of the screen's row from, and returns it. A row outside the screen is blank.
func (c canvas) copyRow(y, from int) []screen.Cell {
	row := make([]screen.Cell, c.view.Size().Columns)
	for x := range row {
		row[x] = c.view.Cell(x, from)
	}
	c.rows[y] = row
	return row
}

// changes returns the cells that differ from the screen's.
func (c canvas) changes() (cells []screen.Placed) {
	for y := range c.view.Size().Rows {
		for x, cell := range c.rows[y] {
			if cell != c.view.Cell(x, y) {
				cells = append(cells, screen.Placed{X: x, Y: y, Cell: cell})
			}
		}
	}
	return cells
}

// paint returns the patch that makes the field show d, or none if that cannot be drawn rightly.
func (f *field) paint(v screen.View, d draft) screen.Patch {
	l, c, cursor := f.lay(d), canvas{v, map[int][]screen.Cell{}}, v.Cursor()
	if f.shows(d) && f.editor != nil {
		return screen.Patch{}
	}
	top, fits := f.makeRoom(c, len(l.rows)-len(f.rows))
	if !fits || f.left+l.x >= v.Size().Columns {
		return screen.Patch{}
	}
	// New text takes the style of the box's last cell, or of the last character that a row has echoed.
	style, end := f.styles[len(f.styles)-1].WithFaint(false), len(f.styles)
	if f.editor == nil {
		style, end = f.styles[max(f.x-1, min(d.floor, f.x))], f.staleEnd(d)
	}
	drawsCaret := v.Cell(cursor.X, cursor.Y).Style.Inverse()
	for y, text := range l.rows {
		from := min(y, len(f.rows)-1)
		row := c.copyRow(top+y, f.top+from)
		for x := range f.left {
			if y != from {
				row[x] = screen.Cell{Char: ' ', Style: style} // the mark of the first row
			}
		}
		for x, was := range f.rows[from][:end] {
			char, cell := ' ', &row[f.left+x]
			if x < len(text) {
				char = text[x]
			}
			switch {
			case char != was && (!plain(char) || !plain(was)):
				return screen.Patch{}
			case char != was, char != cell.Char, f.editor != nil && cell.Style.Faint(), f.editor == nil && f.x <= x && x < d.caret:
				// It is new, or takes the place of a placeholder or a suggestion.
				*cell = screen.Cell{Char: char, Style: style}
			}
		}
		if drawsCaret && from == f.y {
			row[cursor.X].Style = row[cursor.X].Style.WithInverse(false)
		}
	}
	guessed := screen.Cursor{X: f.left + l.x, Y: top + l.y, Visible: cursor.Visible}
	if drawsCaret {
		caret := &c.rows[guessed.Y][guessed.X]
		caret.Style = caret.Style.WithInverse(true)
	}
	if cells := c.changes(); len(cells) > 0 || guessed != cursor {
		return screen.Patch{Cells: cells, Cursor: &guessed}
	}
	return screen.Patch{}
}

// staleEnd returns how much of a row d replaces: its own text, what Backspace has
// taken from that, and a suggestion that it no longer follows.
func (f *field) staleEnd(d draft) int {
	if f.x <= d.caret && slices.Equal(f.rows[0][:len(d.text)], d.text) || d.caret < f.x && f.runEnd(f.x) <= len(d.text) {
		return len(d.text)
	}
	return max(len(d.text), f.runEnd(f.x))
}

// makeRoom moves the box's edge for so many more rows, or fewer, and returns the row that its text
// then starts in. On the main screen a box grows down while there is room. Otherwise it grows up.
func (f *field) makeRoom(c canvas, more int) (top int, fits bool) {
	if more == 0 {
		return f.top, true
	}
	const nowhere = -1
	height := c.view.Size().Rows
	if !c.view.Alternate() && (more < 0 || strings.Count(c.view.Text(), "\n")+more < height) {
		for y := f.top + len(f.rows) + more; y < height; y++ {
			c.copyRow(y, y-more)
		}
		return f.top, true
	}
	edge := f.top - 1
	for y := edge; y < edge-more; y++ {
		c.copyRow(y, nowhere)
	}
	c.copyRow(edge-more, edge)
	return f.top - more, edge >= more
}
