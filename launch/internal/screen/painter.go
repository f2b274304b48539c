package screen

import (
	"fmt"
	"unicode/utf8"
)

// painter writes single cells of a terminal. It never wraps or scrolls, and moves relative to the
// cursor, so that it depends neither on where the program began nor on the widths of other characters.
type painter struct {
	out []byte
	// x is lostColumn where terminals disagree on it.
	x, y int
	pen  style
}

const lostColumn = -1

// newPainter begins with the bytes first, on a terminal whose cursor is that of g.
func newPainter(g *grid, first string) *painter {
	p := &painter{out: []byte(first + defaultStyle), y: g.y}
	p.reach(g.x, g)
	return p
}

// reach notes that the cursor has come to column x.
func (p *painter) reach(x int, g *grid) {
	if p.x = x; x >= g.Columns {
		p.x = lostColumn
	}
}

func (p *painter) moveTo(x, y int) {
	if p.x == lostColumn {
		p.out, p.x = fmt.Appendf(p.out, "\x1b[%dG", x+1), x
	}
	p.out = appendStep(appendStep(p.out, y-p.y, 'A', 'B'), x-p.x, 'D', 'C')
	p.x, p.y = x, y
}

// appendStep appends a move by n, with the final byte for its direction.
func appendStep(out []byte, n int, back, forward byte) []byte {
	switch {
	case n < 0:
		return fmt.Appendf(out, "\x1b[%d%c", -n, back)
	case n > 0:
		return fmt.Appendf(out, "\x1b[%d%c", n, forward)
	}
	return out
}

// cells draws the cells that g has at those places.
func (p *painter) cells(g *grid, places []place) {
	for _, at := range places {
		p.cell(g, at.x, at.y)
	}
	p.setPen(g, style{})
}

func (p *painter) cell(g *grid, x, y int) {
	r := g.rows[y]
	c := r.at(x)
	if c.char == wideTail {
		return
	}
	p.moveTo(x, y)
	p.setPen(g, c.style)
	// A space would be copied with the line. But on some terminals erasing ends a line that wraps.
	if c.char == 0 && c.marks[0] == 0 && !r.wrapped {
		p.out = append(p.out, "\x1b[X"...)
		return
	}
	p.out = c.appendText(p.out)
	p.reach(x+max(cellsOf(c.char), 1), g)
}

func (p *painter) setPen(g *grid, to style) {
	p.out, p.pen = g.links.appendChange(p.out, p.pen, to), to
}

// cursor ends the painting with g's cursor, and the way that it draws.
func (p *painter) cursor(g *grid) {
	x, again := g.lastPrinted()
	switch {
	case again:
		p.moveTo(x, g.y)
	case g.x == g.Columns: // only drawing the last character leaves the cursor beyond it
		p.cells(g, []place{{g.rows[g.y].startOf(g.x - 1), g.y}})
	default:
		p.moveTo(g.x, g.y)
	}
	_, on := g.textModes()
	if p.out = append(g.pen.appendSGR(p.out), on...); again {
		p.out = utf8.AppendRune(p.out, g.lastChar) // what comes next may repeat it, or add an accent to it
	}
}
