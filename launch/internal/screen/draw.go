package screen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const defaultStyle = "\x1b[m"

// Draw returns the bytes that make a terminal of the Screen's size show the same:
// the scrollback, the screen, the cursor, the modes, the title and the state
// reports. What the terminal showed above its cursor scrolls away.
func (s *Screen) Draw() []byte {
	g := &s.grid
	out := append([]byte("\r"+defaultStyle+"\x1b[J"), g.history.text...)
	main, mainCursor := g.rows, g.cursor
	if g.alternate() {
		main, mainCursor = g.main, g.mainCursor
	}
	main = slices.Concat(g.history.open, main)
	// The history may end in the middle of a very long line, but a row has to start at its left edge.
	if len(g.history.text) > 0 && !bytes.HasSuffix(out, []byte("\n")) {
		out = append(out, "\r\n"...)
	}
	// Drawing every row, blank ones too, brings the first to the terminal's top.
	out = appendRows(out, main, g.Columns)
	if g.alternate() {
		out = mainCursor.appendMove(out, 0) // the switch of screens saves it
	}
	out = append(out, s.scanner.Replay()...)
	if g.alternate() {
		for y, r := range g.rows {
			out = r.appendCells(fmt.Appendf(out, "\x1b[%dH", y+1))
		}
	}
	return g.appendState(out)
}

// appendRows appends the bytes that draw rows, one below the other, from the cursor on.
func appendRows(out []byte, rows []row, columns int) []byte {
	for y, r := range rows {
		out = r.appendCells(out)
		if y > 0 && rows[y-1].wrapped && r.onlySpaces() {
			out = append(out, ' ')
		}
		if y > 0 && rows[y-1].wrapped && len(r.shown()) < columns {
			out = append(out, "\x1b[K"...) // a row that wrapping scrolls in takes the pen's background
		}
		if y+1 < len(rows) && !r.wrapsInto(rows[y+1], columns) {
			out = append(out, "\r\n"...)
		}
	}
	return out
}

// appendState appends the scroll region, the saved cursor and the cursor.
func (g *grid) appendState(out []byte) []byte {
	if g.saved != (cursor{}) {
		out = append(g.saved.pen.appendSGR(g.saved.appendMove(out, 0)), "\x1b7"...)
	}
	if g.top != 0 || g.bottom != g.Rows-1 {
		out = fmt.Appendf(out, "\x1b[%d;%dr", g.top+1, g.bottom+1)
	}
	if g.origin {
		out = append(out, "\x1b[?6h"...)
	}
	return g.appendCursor(g.appendMove(out, g.firstRow()))
}

func (c cursor) appendMove(out []byte, firstRow int) []byte {
	return fmt.Appendf(out, "\x1b[%d;%dH", c.y-firstRow+1, c.x+1)
}

// appendCursor appends the bytes that bring back the cursor's column and the way
// that it draws, on a terminal whose cursor is on the right row.
func (g *grid) appendCursor(out []byte) []byte {
	_, on := g.textModes()
	if x, ok := g.lastPrinted(); ok {
		// What comes next may repeat that character, or add an accent to it.
		out = append(g.pen.appendSGR(fmt.Appendf(out, "\x1b[%dG", x+1)), on...)
		return utf8.AppendRune(out, g.lastChar)
	}
	if cells := g.rows[g.y].cells; g.x == g.Columns && len(cells) == g.Columns {
		// Only drawing the last character leaves the cursor beyond it.
		last := g.Columns - 1
		if cells[last].char == wideTail {
			last--
		}
		out = appendCells(fmt.Appendf(out, "\x1b[0m\x1b[%dG", last+1), cells[last:])
	} else {
		out = fmt.Appendf(out, "\x1b[%dG", g.x+1)
	}
	return append(g.pen.appendSGR(out), on...)
}

// lastPrinted returns the column before the cursor at which printing the latest
// character once more would change nothing, if there is one.
func (g *grid) lastPrinted() (x int, ok bool) {
	cells, char := g.rows[g.y].cells, g.translate(g.lastChar)
	x = g.x - cellsOf(char)
	return x, char != 0 && !g.insert && 0 <= x && x < min(g.x, len(cells)) && cells[x] == cell{char: char, style: g.pen}
}

// textModes returns the sequences that switch off, and on again, the modes that
// change what printing a character does.
func (g *grid) textModes() (off, on string) {
	for _, mode := range []struct {
		set     bool
		off, on string
	}{
		{g.insert, "\x1b[4l", "\x1b[4h"},
		{g.lineDrawing[0], "\x1b(B", "\x1b(0"},
		{g.lineDrawing[1], "\x1b)B", "\x1b)0"},
		{g.charset == 1, "\x0f", "\x0e"},
	} {
		if mode.set {
			off, on = off+mode.off, on+mode.on
		}
	}
	return off, on
}

// Lines returns the bytes that print the last n lines of the scrollback and the
// screen, with their styles, and nothing else.
func (s *Screen) Lines(n int) []byte {
	rows := slices.Concat(s.grid.history.open, withoutBlankEnd(s.grid.rows))
	out := slices.Clone(s.grid.history.last(n - len(rows)))
	for y := max(len(rows)-n, 0); y < len(rows); y++ {
		r := rows[y]
		r.wrapped = r.wrapped && y < len(rows)-1
		out = r.appendLine(out)
	}
	return out
}

// Leave returns the bytes that hand a terminal that shows the Screen back to its
// shell. Only Clear may follow it. They switch off the modes that are still on.
// If the program goes on unseen, they also withdraw its state reports and move the
// cursor to a fresh line below all that it has drawn.
func (s *Screen) Leave(programEnded bool) []byte {
	if programEnded {
		return s.scanner.Reset()
	}
	status := s.scanner.ClearStatus()
	out := append(s.scanner.Reset(), status...)
	s.Feed(out)
	g := &s.grid
	modesOff, _ := g.textModes()
	out = append(out, modesOff+defaultStyle...)
	// Both of these move the cursor. Restoring it brings back origin mode, so that goes first.
	if g.origin {
		out = g.appendMove(append(out, "\x1b[?6l"...), 0)
	}
	if g.top != 0 || g.bottom != g.Rows-1 {
		out = append(out, "\x1b7\x1b[r\x1b8"...)
	}
	if used := len(withoutBlankEnd(g.rows)); used > g.y || g.x > 0 {
		out = append(out, "\r"+strings.Repeat("\n", max(used-g.y, 1))...)
	}
	return out
}

func withoutBlankEnd(rows []row) []row {
	for len(rows) > 0 && len(rows[len(rows)-1].shown()) == 0 {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// shown returns r's cells without the blanks at its end, unless those are part of a longer line.
func (r row) shown() []cell {
	cells := r.cells
	if len(cells) > 0 && cells[len(cells)-1].char == wrapPad {
		cells = cells[:len(cells)-1]
	}
	for !r.wrapped && len(cells) > 0 && cells[len(cells)-1].blank() {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// wrapsInto reports whether drawing next straight after r starts a new row.
func (r row) wrapsInto(next row, columns int) bool {
	return r.wrapped && len(next.cells) > 0 && len(r.shown())+widthAt(next.cells) > columns
}

// onlySpaces reports whether r has been written to, and yet shows nothing. If a
// line wraps into such a row, it takes a space to make a terminal wrap it too.
func (r row) onlySpaces() bool { return len(r.cells) > 0 && len(r.shown()) == 0 }

// widthAt is how many cells the character takes that cells start with.
func widthAt(cells []cell) int {
	switch {
	case cells[0].char == wideTail:
		return 0
	case len(cells) > 1 && cells[1].char == wideTail:
		return 2
	}
	return 1
}

func (r row) appendCells(out []byte) []byte { return appendCells(out, r.shown()) }

// appendLine is appendCells with a line end, unless the line goes on.
func (r row) appendLine(out []byte) []byte {
	out = r.appendCells(out)
	if r.wrapped {
		return out
	}
	return append(out, "\r\n"...)
}

// appendCells appends the bytes that draw cells. They begin and end in the default style.
func appendCells(out []byte, cells []cell) []byte {
	var pen style
	for i := range cells {
		c := &cells[i]
		if c.style != pen {
			pen = c.style
			out = pen.appendSGR(out)
		}
		out = c.appendText(out)
	}
	if pen != (style{}) {
		out = append(out, defaultStyle...)
	}
	return out
}
