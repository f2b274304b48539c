package screen

import "slices"

func (g *grid) resize(size Size) {
	if size == g.Size {
		return
	}
	if g.alternate() {
		g.main = g.reflow(g.main, &g.mainSaved, size)
		g.cutTo(size)
	} else {
		g.rows = g.reflow(g.rows, &g.cursor, size)
	}
	// Terminals differ in how they reflow and scroll, so the new rows are not known.
	g.Size, g.alignment = size, alignment{unseen: g.unseen}
	g.resetRegion()
}

// cutTo gives the alternate screen a new size.
func (g *grid) cutTo(size Size) {
	g.rows = append(g.rows, make([]row, max(size.Rows-len(g.rows), 0))...)[:size.Rows]
	for i := range g.rows {
		g.rows[i].cut(size.Columns)
		g.rows[i].wrapped = false
	}
	g.Size, g.x, g.y = size, min(g.x, size.Columns-1), min(g.y, size.Rows-1)
}

// reflow wraps the main screen's rows again for a new size, and moves c with its
// character. The rows that no longer fit become history.
func (g *grid) reflow(old []row, c *cursor, size Size) []row {
	c.x, c.y = min(c.x, g.Columns), min(c.y, len(old)-1) // a saved cursor may be from a larger screen
	old, c.y = slices.Concat(g.history.open, old), c.y+len(g.history.open)
	g.history.open = nil
	old = old[:max(len(withoutBlankEnd(old)), c.y+1)]
	rows, x, y := []row{{}}, 0, 0
	for i, r := range old {
		cells := r.shown()
		if i == c.y {
			cells = append(slices.Clone(cells), make([]cell, max(c.x-len(cells), 0))...)
		}
		for j := 0; j <= len(cells); j++ {
			if j < len(cells) {
				rows = makeRoom(rows, cells[j:], size.Columns)
			}
			last := &rows[len(rows)-1]
			if i == c.y && j == c.x {
				x, y = len(last.cells), len(rows)-1
			}
			if j < len(cells) {
				last.cells = append(last.cells, cells[j])
			}
		}
		if !r.wrapped && i < len(old)-1 {
			rows = append(rows, row{})
		}
	}
	// The cursor stays on the screen, even if that costs rows below it.
	gone := min(max(len(rows)-size.Rows, 0), y)
	g.history.add(rows[:gone], &g.links)
	c.x, c.y = x, y-gone
	return append(rows[gone:], make([]row, size.Rows)...)[:size.Rows]
}

// makeRoom wraps the last of rows if the character that next starts with does not fit on it.
func makeRoom(rows []row, next []cell, columns int) []row {
	last := &rows[len(rows)-1]
	if len(last.cells)+widthAt(next) <= columns {
		return rows
	}
	last.wrapped = true
	if len(last.cells) < columns {
		last.cells = append(last.cells, cell{char: wrapPad})
	}
	return append(rows, row{})
}
