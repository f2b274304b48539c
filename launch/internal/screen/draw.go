package screen

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"aid/sshhop/terminal"
)

const defaultStyle = "\x1b[m"

// Draw returns the bytes that make a terminal of the Screen's size show the same: the
// scrollback, the screen, the cursor, the tab stops, the modes, the colours, the title
// and the state reports. What the terminal showed above its cursor scrolls away.
func (s *Screen) Draw() []byte {
	g := &s.grid
	var out []byte
	if g.tabs != (tabStops{}) {
		out = g.tabs.appendSet(out, g.Columns)
	}
	out = append(append(out, "\r"+defaultStyle+"\x1b[J"...), g.history.text...)
	// The history may end in the middle of a very long line, but a row has to start at its left edge.
	if g.history.endsInLine() {
		out = append(out, "\r\n"...)
	}
	main, mainSaved := g.rows, g.saved
	if g.alternate() {
		main, mainSaved = g.main, g.mainSaved
	}
	// Drawing every row, blank ones too, brings the first to the terminal's top.
	out = g.appendRows(out, slices.Concat(g.history.open, main))
	// The modes come while the saved cursor is in force, since a switch of screens saves it again.
	out = g.appendSaved(out, mainSaved, main, s.scanner.Replay())
	if g.alternate() {
		out = g.appendAlternate(out)
	}
	return g.appendState(out)
}

// appendSaved appends the bytes that make c the saved cursor of the screen with those rows,
// and meanwhile while it is in force. They begin and end with the default way of drawing.
func (g *grid) appendSaved(out []byte, c cursor, rows []row, meanwhile []byte) []byte {
	off, on := c.charsets()
	if c.origin {
		out, off = append(out, "\x1b[?6h"...), off+"\x1b[?6l"
	}
	out = g.appendColumn(c.appendMove(out, 0), c.x, rows[min(c.y, len(rows)-1)])
	out = append(c.pen.appendSGR(out), on+"\x1b7"...)
	return append(append(out, meanwhile...), off+defaultStyle...)
}

// appendRows appends the bytes that draw rows, one below the other, from the cursor on.
func (g *grid) appendRows(out []byte, rows []row) []byte {
	for y, r := range rows {
		out = g.links.appendCells(out, r.shown())
		if y > 0 && rows[y-1].wrapped && r.onlySpaces() {
			out = append(out, ' ')
		}
		if y > 0 && rows[y-1].wrapped && len(r.shown()) < g.Columns {
			out = append(out, "\x1b[K"...) // a row that wrapping scrolls in takes the pen's background
		}
		if y+1 < len(rows) && !r.wrapsInto(rows[y+1], g.Columns) {
			out = append(out, "\r\n"...)
		}
	}
	return out
}

// appendState appends the scroll region and the cursor.
func (g *grid) appendState(out []byte) []byte {
	if g.narrowed() {
		out = fmt.Appendf(out, "\x1b[%d;%ds", g.left+1, g.right+1)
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
	return append(g.pen.appendSGR(g.appendColumn(out, g.x, g.rows[g.y])), on...)
}

// appendColumn appends the bytes that move the cursor to column x of r, the row that it is on.
func (g *grid) appendColumn(out []byte, x int, r row) []byte {
	if x != g.Columns || len(r.cells) != g.Columns {
		return fmt.Appendf(out, "\x1b[%dG", x+1)
	}
	// Only drawing the last character leaves the cursor beyond it.
	last := g.Columns - 1
	if r.cells[last].char == wideTail {
		last--
	}
	return g.links.appendCells(fmt.Appendf(out, "\x1b[0m\x1b[%dG", last+1), r.cells[last:])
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
	off, on = g.charsets()
	if g.insert {
		off, on = off+"\x1b[4l", on+"\x1b[4h"
	}
	if g.pen.link != 0 {
		off, on = off+terminal.EndLink, on+string(g.links.appendSwitch(nil, g.pen.link))
	}
	return off, on
}

// charsets returns the sequences that switch c's character sets off, and on again.
func (c cursor) charsets() (off, on string) {
	for _, mode := range []struct {
		set     bool
		off, on string
	}{
		{c.lineDrawing[0], "\x1b(B", "\x1b(0"},
		{c.lineDrawing[1], "\x1b)B", "\x1b)0"},
		{c.charset == 1, "\x0f", "\x0e"},
	} {
		if mode.set {
			off, on = off+mode.off, on+mode.on
		}
	}
	return off, on
}

// Leave returns the bytes that hand a terminal that shows the Screen back to its
// shell. Only Clear may follow it. They switch off the modes that are still on.
// If the program goes on unseen, they also withdraw its state reports, bring back the
// usual tab stops, and move the cursor to a fresh line below all that it has drawn.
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
	if g.tabs != (tabStops{}) {
		// The last sequence also covers the columns that the terminal may gain, if it knows it.
		out = fmt.Appendf(new(tabStops).appendSet(out, g.Columns), "\x1b[?5W\x1b[%dG", g.x+1)
	}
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

// appendLine appends the bytes that draw r, and a line end unless the line goes on.
func (r row) appendLine(out []byte, l *links) []byte {
	out = l.appendCells(out, r.shown())
	if r.wrapped {
		return out
	}
	return append(out, "\r\n"...)
}

// appendCells appends the bytes that draw cells. They begin and end in the default style, with no link.
func (l *links) appendCells(out []byte, cells []cell) []byte {
	var pen style
	full := len(out) + maxRowLinkBytes
	for i := range cells {
		c := &cells[i]
		if c.style != pen {
			next := c.style
			if len(out) > full && next.link != pen.link {
				next.link = 0
			}
			out, pen = l.appendChange(out, pen, next), next
		}
		out = c.appendText(out)
	}
	if pen.link != 0 {
		out, pen.link = l.appendSwitch(out, 0), 0
	}
	if pen != (style{}) {
		out = append(out, defaultStyle...)
	}
	return out
}

// appendChange appends the sequences that lead from one style to another.
func (l *links) appendChange(out []byte, from, to style) []byte {
	if from.link != to.link {
		out, from.link = l.appendSwitch(out, to.link), to.link
	}
	if from != to {
		out = to.appendSGR(out)
	}
	return out
}
