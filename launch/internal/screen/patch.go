package screen

import "unicode"

// Patch is what to show in place of a part of a Screen. The zero value changes nothing.
type Patch struct {
	// Cells may come in any order, and a later one covers an earlier one. A wide character
	// takes the next column too, so cells with WideTail are ignored.
	Cells []Placed
	// Cursor is nil to leave the cursor as the program has it.
	Cursor *Cursor
}

// Placed is a cell at column X of row Y.
type Placed struct {
	X, Y int
	Cell
}

// Empty reports whether p has neither cells nor a cursor.
func (p Patch) Empty() bool { return len(p.Cells) == 0 && p.Cursor == nil }

// Patched returns the Overlay that shows p. It returns nil if p changes nothing, or if
// any part of it could not be taken away without a trace: half a patch would mislead.
func (s *Screen) Patched(p Patch) *Overlay {
	g, view := &s.grid, s.View()
	if p.Empty() || !view.Settled() || !g.canReturn() {
		return nil
	}
	o := g.newOverlay()
	for _, placed := range p.Cells {
		if placed.Char != WideTail && !o.place(placed) {
			return nil
		}
	}
	was, cursor := view.Cursor(), view.Cursor()
	if p.Cursor != nil {
		cursor = *p.Cursor
	}
	if !o.placeCursor(cursor) {
		return nil
	}
	changes, ok := o.changes()
	if !ok || len(changes) == 0 && cursor == was {
		return nil
	}

	modesOff, _ := g.textModes()
	show := newPainter(&o.under, modesOff)
	show.cells(&o.over, changes)
	show.moveTo(o.over.x, o.over.y)
	hide := newPainter(&o.over, "")
	hide.cells(&o.under, changes)
	hide.cursor(&o.under)
	if cursor.Visible != was.Visible {
		o.visibility = visibility(was.Visible)
		show.out = append(show.out, visibility(cursor.Visible)...)
	}
	o.Show, o.hide, o.span = show.out, hide.out, o.spanOf(changes)
	return o
}

// spanOf returns the [Overlay.span] for those changes.
func (o *Overlay) spanOf(changes []place) *span {
	g := &o.under
	first, last := g.x, g.x
	if x, again := g.lastPrinted(); again {
		first = x
	}
	for _, at := range append(changes, place{o.over.x, o.over.y}) {
		if at.y != g.y {
			return nil
		}
		first, last = min(first, at.x), max(last, at.x+1)
	}
	if last >= g.Columns {
		return nil
	}
	return &span{first - g.x, last - g.x}
}

func visibility(visible bool) string {
	if visible {
		return "\x1b[?25h"
	}
	return "\x1b[?25l"
}

// canReturn reports whether the cursor can be moved and brought back to just its present state.
func (g *grid) canReturn() bool {
	cells := g.rows[g.y].cells
	if g.narrowed() || g.x == g.Columns && (g.noWrap || len(cells) < g.Columns) {
		return false
	}
	if g.lastChar != 0 && cellsOf(g.lastChar) > 0 {
		x, ok := g.lastPrinted()
		return ok && cells[x].sureWidth()
	}
	return g.x < g.Columns || cells[g.rows[g.y].startOf(g.x-1)].sureWidth()
}

// place puts a cell of a patch on the overlay, and reports whether it may be there.
func (o *Overlay) place(p Placed) bool {
	c, width := cell{p.Char, p.Marks, p.Style.style}, cellsOf(p.Char)
	if !o.under.reaches(p.Y) || p.X < 0 || p.X+width > o.under.Columns || width == 0 || unicode.IsControl(p.Char) {
		return false
	}
	if r := o.over.rows[p.Y]; r.at(p.X).view() == p.Cell {
		return true // and so it keeps its link
	}
	cells := o.open(p.Y, p.X, p.X+width)
	if cells[0] = c; width == 2 {
		cells[1] = cell{char: wideTail, style: c.style}
	}
	return true
}

// placeCursor puts the overlay's cursor at c, and reports whether it may be there.
func (o *Overlay) placeCursor(c Cursor) bool {
	if !o.under.reaches(c.Y) || c.X < 0 {
		return false
	}
	o.over.x, o.over.y = min(c.X, o.over.Columns-1), c.Y
	// tmux moves a cursor that is beyond the end of its line when it reflows, so spaces lead up to it.
	if r := &o.over.rows[c.Y]; !o.over.alternate() && (c.X > o.under.x || c.Y != o.under.y) {
		for x := len(o.under.rows[c.Y].cells); x < o.over.x; x++ {
			if r.at(x).char == 0 {
				o.open(c.Y, x, x+1)[0].char = ' '
			}
		}
	}
	return true
}

// place is a column and a row.
type place struct{ x, y int }

// changes returns the cells in which the overlay differs from what is under it, and whether all can be drawn both ways.
func (o *Overlay) changes() (changes []place, ok bool) {
	ok = true
	for y, over := range o.over.rows {
		under := o.under.rows[y]
		if !o.edited[y] {
			continue
		}
		for x := range max(len(over.cells), len(under.cells)) {
			if a, b := over.at(x), under.at(x); a != b {
				changes = append(changes, place{x, y})
				ok = ok && a.sureWidth() && b.sureWidth()
			}
		}
	}
	return changes, ok
}

// sureWidth reports whether terminals agree on the width of c, and the model has all of it.
// They differ on flags, skin tones, and emoji that are joined or have a variation selector.
func (c cell) sureWidth() bool {
	const flags, flagsEnd, tones, tonesEnd = 0x1f1e6, 0x1f1ff, 0x1f3fb, 0x1f3ff
	mark := c.marks[0]
	return c.char != wrapPad && (c.char < flags || c.char > flagsEnd) && (c.char < tones || c.char > tonesEnd) &&
		c.marks[1] == 0 && (mark == 0 || unicode.Is(unicode.Mn, mark) && !unicode.Is(unicode.Variation_Selector, mark))
}

// at returns the cell in column x, which is blank beyond the row's end.
func (r row) at(x int) cell {
	if x < len(r.cells) {
		return r.cells[x]
	}
	return cell{}
}

// startOf returns the first column of the character in column x.
func (r row) startOf(x int) int {
	if r.at(x).char == wideTail {
		return x - 1
	}
	return x
}
