package screen

import "fmt"

// Overlay returns the bytes that show a line of text on the cursor's row of a
// terminal that shows the Screen, and those that take it away without a trace.
// They move the cursor within that row only, so it does not matter where on the
// terminal the program began.
func (s *Screen) Overlay(text string) (show, hide []byte) {
	g := &s.grid
	var shown []rune
	used := 0
	for _, char := range text {
		// A character of no width counts too, since on some terminals it widens the one before.
		if cells := max(cellsOf(char), 1); used+cells < g.Columns {
			shown, used = append(shown, char), used+cells
		}
	}
	modesOff, _ := g.textModes()
	show = []byte(modesOff + "\r\x1b[0;7m" + string(shown) + defaultStyle + "\r")
	return show, g.appendCursor(g.redrawRow(used))
}

// EraseResizedOverlay resizes the Screen, and returns the bytes that take an Overlay away
// from a terminal whose width has changed since. Such a terminal has wrapped the overlay
// along with its line, so all is drawn again from the start of that line.
func (s *Screen) EraseResizedOverlay(size Size) []byte {
	g := &s.grid
	cellsAbove := (g.y - g.lineStart()) * g.Columns
	s.Resize(size)
	if g.alternate() {
		return g.appendCursor(g.redrawRow(g.Columns))
	}
	// Erasing from the second column keeps tmux from adding the screen to its scrollback.
	out := append(appendUp(nil, cellsAbove/g.Columns), "\r"+defaultStyle+"\x1b[K\x1b[C\x1b[J\r"...)
	end := max(len(withoutBlankEnd(g.rows)), g.y+1)
	out = appendUp(g.appendRows(out, g.rows[g.lineStart():end]), end-1-g.y)
	return g.appendCursor(out)
}

// lineStart returns the first row of the line that the cursor is in.
func (g *grid) lineStart() int {
	y := g.y
	for y > 0 && g.rows[y-1].wrapped {
		y--
	}
	return y
}

func appendUp(out []byte, rows int) []byte {
	if rows == 0 {
		return out
	}
	return fmt.Appendf(out, "\x1b[%dA", rows)
}

// redrawRow returns the bytes that draw the first columns of the cursor's row again.
func (g *grid) redrawRow(columns int) []byte {
	const eraseRest = "\x1b[K"
	r, out := g.rows[g.y], []byte("\r"+defaultStyle)
	cells := r.shown()
	switch {
	case len(cells) > columns:
		for columns < len(cells) && cells[columns].char == wideTail {
			columns++
		}
		return g.links.appendCells(out, cells[:columns])
	case g.y > 0 && !g.rows[g.y-1].wrapped && !r.wrapped:
		// Unless it erases the whole row, tmux keeps the erased cells as a part of the line.
		return g.links.appendCells(append(out, eraseRest...), cells)
	case r.onlySpaces():
		cells = r.cells[:1] // erasing the whole row would end a line that wraps into it
	}
	return append(g.links.appendCells(out, cells), eraseRest...)
}
