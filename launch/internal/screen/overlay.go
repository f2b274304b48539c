package screen

import (
	"bytes"
	"slices"
)

// Overlay is a notice or a patch, drawn over a terminal that shows a Screen. The Screen never
// sees it. It must be erased before the Screen takes more output, but the Screen may be resized.
type Overlay struct {
	// Show draws it.
	Show []byte

	// size is the terminal's when it was drawn.
	size Size
	// hide takes it away at that size, and visibility shows or hides the cursor as before.
	hide       []byte
	visibility string
	// under and over are the terminal without it and with it.
	under, over grid
}

func (g *grid) newOverlay() *Overlay {
	return &Overlay{size: g.Size, under: g.copyShown(), over: g.copyShown()}
}

// copyShown returns a copy of g with only the screen that is showing. They share the table of links.
func (g *grid) copyShown() grid {
	c := *g
	c.history, c.rows = history{}, slices.Clone(g.rows)
	for y := range c.rows {
		c.rows[y].cells = slices.Clone(c.rows[y].cells)
	}
	return c
}

// Notice returns the Overlay that shows a line of text on the cursor's row. It moves the
// cursor within that row only, so it does not matter where on the terminal the program began.
func (s *Screen) Notice(text string) *Overlay {
	g := &s.grid
	var shown []rune
	used := 0
	for _, char := range text {
		// A character of no width counts too, since on some terminals it widens the one before.
		if cells := max(cellsOf(char), 1); used+cells < g.Columns {
			shown, used = append(shown, char), used+cells
		}
	}
	o := g.newOverlay()
	o.over.x = 0
	copy(o.over.rows[g.y].open(0, used), slices.Repeat([]cell{{char: ' ', style: style{attributes: inverse}}}, used))
	modesOff, _ := g.textModes()
	o.Show = []byte(modesOff + "\r\x1b[0;7m" + string(shown) + defaultStyle + "\r")
	o.hide = g.appendCursor(g.redrawRow(used))
	return o
}

// Same reports whether a terminal that shows o also shows other, over the same Screen.
func (o *Overlay) Same(other *Overlay) bool {
	return o.size == other.size && bytes.Equal(o.Show, other.Show)
}

// Erase returns the bytes that take o away from a terminal that now has that size. It uses up o.
func (o *Overlay) Erase(size Size) []byte {
	out := o.hide
	switch size = size.valid(); {
	case size == o.size:
	case o.under.alternate():
		out = o.eraseCut(size)
	case size.Columns != o.size.Columns:
		out = o.eraseReflowed(size.Columns)
	}
	return append([]byte(o.visibility), out...)
}

// eraseCut is Erase for an alternate screen, which a terminal cuts to its new size, keeping the cursor's row.
func (o *Overlay) eraseCut(size Size) []byte {
	gone := max(o.over.y+1-size.Rows, 0)
	changes, _ := o.changes()
	for _, g := range []*grid{&o.under, &o.over} {
		g.rows, g.y = g.rows[gone:], max(g.y-gone, 0)
		g.cutTo(size)
	}
	p := newPainter(&o.over, "")
	p.x = lostColumn
	for _, at := range changes {
		if at.x < size.Columns && gone <= at.y && at.y < gone+size.Rows {
			p.cell(&o.under, at.x, at.y-gone)
		}
	}
	p.setPen(&o.under, style{})
	p.moveTo(o.under.x, o.under.y)
	return o.under.appendCursor(p.out)
}

// eraseReflowed is Erase for a main screen, whose lines the terminal has wrapped again with the
// overlay in them. They may now take other rows, so all is drawn again from the first that differs.
func (o *Overlay) eraseReflowed(columns int) []byte {
	under, over := &o.under, &o.over
	roomy := Size{columns, under.Rows*(under.Columns/(columns-1)+1) + 1} // no row is lost
	under.resize(roomy)
	over.resize(roomy)
	first := 0
	for first < min(under.y, over.y) && under.rows[first].equal(over.rows[first]) {
		first++
	}
	out := []byte(defaultStyle)
	if over.x == columns {
		// The terminal has the cursor either here or at the start of the next row. A space settles that.
		out, over.y = append(out, ' '), over.y+1
	}
	out = appendStep(append(out, '\r'), first-over.y, 'A', 'B')
	if first > 0 && under.rows[first-1].wrapped {
		out = append(out, "\x1b[X"...) // erasing the whole row would end the line that wraps into it
	} else {
		out = append(out, "\x1b[K"...)
	}
	// Erasing from the second column keeps tmux from adding the screen to its scrollback.
	out = append(out, "\x1b[C\x1b[J\r"...)
	end := max(len(withoutBlankEnd(under.rows)), under.y+1)
	out = appendStep(under.appendRows(out, under.rows[first:end]), under.y-(end-1), 'A', 'B')
	return under.appendCursor(out)
}

func (r row) equal(other row) bool {
	return r.wrapped == other.wrapped && slices.Equal(r.cells, other.cells)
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
