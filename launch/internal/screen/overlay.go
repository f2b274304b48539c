package screen

import "fmt"

// Overlay returns the bytes that show a line of text on the cursor's row of a
// terminal that shows the Screen, and those that take it away without a trace.
// They move the cursor within that row only, so it does not matter where on the
// terminal the program began. Meanwhile the keyboard protocols are off.
func (s *Screen) Overlay(text string) (show, hide []byte) {
	keysOff, keysOn := s.scanner.PlainKeys()
	show, hide = s.Cover(text)
	return append([]byte(keysOff), show...), append(hide, keysOn...)
}

// Cover is Overlay for a program that goes on reading keys: it leaves their protocols alone.
func (s *Screen) Cover(text string) (show, hide []byte) {
	g := &s.grid
	var shown []rune
	covered := 0
	for _, char := range text {
		if covered+cellsOf(char) < g.Columns {
			shown, covered = append(shown, char), covered+cellsOf(char)
		}
	}
	modesOff, _ := g.textModes()
	show = []byte(modesOff + "\r\x1b[0;7m" + string(shown) + defaultStyle + "\r")
	return show, g.appendCursor(g.redrawRow(covered))
}

// Uncover resizes the Screen, and returns the bytes that take an Overlay away from
// a terminal whose width has changed since. Such a terminal has wrapped the overlay
// along with its line, so all is drawn again from the start of that line.
func (s *Screen) Uncover(size Size) []byte {
	g := &s.grid
	_, keysOn := s.scanner.PlainKeys()
	cellsAbove := (g.y - g.lineStart()) * g.Columns
	s.Resize(size)
	if g.alternate() {
		return g.appendCursor(append(g.redrawRow(g.Columns), keysOn...))
	}
	// Erasing from the second column keeps tmux from adding the screen to its scrollback.
	out := append(appendUp(nil, cellsAbove/g.Columns), "\r"+defaultStyle+"\x1b[K\x1b[C\x1b[J\r"...)
	end := max(len(withoutBlankEnd(g.rows)), g.y+1)
	out = appendUp(appendRows(out, g.rows[g.lineStart():end], g.Columns), end-1-g.y)
	return g.appendCursor(append(out, keysOn...))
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
		return appendCells(out, cells[:columns])
	case g.y > 0 && !g.rows[g.y-1].wrapped && !r.wrapped:
		// Unless it erases the whole row, tmux keeps the erased cells as a part of the line.
		return appendCells(append(out, eraseRest...), cells)
	case r.onlySpaces():
		cells = r.cells[:1] // erasing the whole row would end a line that wraps into it
	}
	return append(appendCells(out, cells), eraseRest...)
}
