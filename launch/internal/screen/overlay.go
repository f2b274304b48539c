package screen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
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
	// edited marks the rows in which over has cells of its own.
	edited []bool
	// span is nil unless hide keeps to the cursor's row, and moves only relative to the cursor.
	span *span
}

// span is the first and the last column that an erasure touches, counted from the program's cursor.
type span struct{ first, last int }

// newOverlay returns an Overlay that shows nothing yet. It shares g's cells and links.
func (g *grid) newOverlay() *Overlay {
	o := &Overlay{size: g.Size, under: *g, edited: make([]bool, g.Rows)}
	o.under.history, o.under.rows = history{}, slices.Clone(g.rows)
	o.over = o.under
	o.over.rows = slices.Clone(g.rows)
	return o
}

// open returns some cells of row y as the overlay shows it, in order to be overwritten.
func (o *Overlay) open(y, from, to int) []cell {
	r := &o.over.rows[y]
	if !o.edited[y] {
		r.cells, o.edited[y] = slices.Clone(r.cells), true
	}
	return r.open(from, to)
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
	copy(o.open(g.y, 0, used), slices.Repeat([]cell{{char: ' ', style: style{attributes: inverse}}}, used))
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

// eraseReflowed is Erase for a main screen, whose lines the terminal has wrapped again with the overlay in
// them. They may now take other rows, so those are replaced, from the first that differs. The rest only move.
func (o *Overlay) eraseReflowed(columns int) []byte {
	under, over := &o.under, &o.over
	last := max(under.y, over.y)
	for y, edited := range o.edited {
		if edited {
			last = max(last, y)
		}
	}
	_, last = under.lineOf(last)
	isLast := len(withoutBlankEnd(under.rows)) <= last+1
	underEnd, overEnd := under.reflowUpTo(last, columns), over.reflowUpTo(last, columns)
	if s := o.span; s != nil && 0 < under.x+s.first && under.x+s.last < columns {
		return o.hide // no row ends in it, so this holds even if the terminal has wrapped the line elsewhere
	}
	first := 0
	for first < min(under.y, over.y) && under.rows[first].equal(over.rows[first]) {
		first++
	}
	out := []byte(defaultStyle)
	if over.x == columns && isLast {
		// The terminal has the cursor either here or at the start of the next row. A space settles that.
		out, over.y, overEnd = append(out, ' '), over.y+1, overEnd+1
	}
	out = appendStep(append(out, '\r'), first-over.y, 'A', 'B')
	out = appendBlankRows(out, overEnd-first, underEnd-first, first > 0 && under.rows[first-1].wrapped)
	out = appendStep(under.appendRows(out, under.rows[first:underEnd]), under.y-(underEnd-1), 'A', 'B')
	return under.appendCursor(out)
}

// appendBlankRows appends the bytes that turn so many rows, from the cursor's on, into so many blank ones.
// inLine means that a line wraps into the first. The cursor is in the first column, and stays there.
func appendBlankRows(out []byte, have, want int, inLine bool) []byte {
	if inLine {
		out = append(out, "\x1b[X\x1b[C\x1b[K\r"...) // erasing the whole row would end that line
	} else {
		out = append(out, "\x1b[K"...)
	}
	below := min(have, want) - 1
	out = append(out, strings.Repeat("\x1b[B\x1b[K", below)...)
	switch {
	case have > want:
		out = fmt.Appendf(out, "\x1b[B\x1b[%dM\x1b[A", have-want)
	case have < want:
		out = fmt.Appendf(out, "\x1bD\x1b[%dL\x1b[A", want-have)
	}
	return appendStep(out, -below, 'A', 'B')
}

// reflowUpTo drops the rows after last, wraps the rest again as tmux would, and returns how many they then are.
func (g *grid) reflowUpTo(last, columns int) int {
	for y := range last + 1 {
		g.rows[y].wrapped = g.continues(y)
	}
	end := row{cells: []cell{{char: '.'}}} // it keeps the blank rows before it
	g.rows = append(g.rows[:last+1], end)
	g.resize(Size{columns, len(g.rows) * (g.Columns/(columns-1) + 1)}) // no row is lost
	return len(withoutBlankEnd(g.rows)) - 1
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
