package screen

import "slices"

// grid is the cells of the main and the alternate screen, and the cursor on them.
type grid struct {
	Size
	// rows are those of the screen that is showing. While that is the alternate
	// one, main has the other's.
	rows, main []row
	history    history
	links      links
	tabs       tabStops
	alignment

	cursor
	// saved is the cursor that Esc 7 saves on the screen that is showing, and mainSaved goes with main.
	saved, mainSaved cursor
	// top and bottom are the first and the last row of the scroll region, and left and right its
	// columns. Those can be set only in the mode sideMargins, and do not change where text wraps.
	top, bottom, left, right int
	sideMargins              bool
	noWrap, insert           bool
	// lastChar is the character just printed. It is 0 after anything else.
	lastChar rune
}

// cursor is where the next character goes, and how it is drawn.
type cursor struct {
	// x is Columns after a character in the last column: the next one wraps.
	x, y int
	pen  style
	// origin makes row numbers count from the top of the scroll region.
	origin bool
	// lineDrawing says which of the character sets G0 and G1 draw lines, and charset which is in use.
	lineDrawing [2]bool
	charset     int
}

func newGrid(size Size, scrollback int) grid {
	g := grid{Size: size, rows: make([]row, size.Rows), bottom: size.Rows - 1, right: size.Columns - 1, history: history{limit: scrollback}}
	g.rows[0].known = true
	return g
}

func (g *grid) alternate() bool { return g.main != nil }

// column is the one that the cursor shows in, which is the last while a wrap is pending.
func (g *grid) column() int { return min(g.x, g.Columns-1) }

// narrowed reports whether the scroll region leaves out some columns.
func (g *grid) narrowed() bool { return g.left > 0 || g.right < g.Columns-1 }

func (g *grid) betweenMargins() bool { return g.left <= g.x && g.column() <= g.right }

func (g *grid) resetRegion() { g.top, g.bottom, g.left, g.right = 0, g.Rows-1, 0, g.Columns-1 }

// lineDrawingSet is what that character set shows for the characters from ` on.
var lineDrawingSet = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

// translate returns what the character set in use shows for char.
func (g *grid) translate(char rune) rune {
	if g.lineDrawing[g.charset] && '`' <= char && char <= '~' {
		return lineDrawingSet[char-'`']
	}
	return char
}

// print puts a character at the cursor, and moves on.
func (g *grid) print(char rune) {
	g.lastChar, char = char, g.translate(char)
	width := cellsOf(char)
	if width == 0 {
		g.addMark(char)
		return
	}
	if g.x+width > g.Columns && !g.wrap(width) {
		return
	}
	if g.insert {
		g.insertCells(width)
	}
	cells := g.rows[g.y].open(g.x, g.x+width)
	cells[0] = cell{char: char, style: g.pen}
	if width == 2 {
		cells[1] = cell{char: wideTail, style: g.pen}
	}
	g.x += width
	if g.noWrap {
		g.x = min(g.x, g.Columns-1)
	}
}

// printASCII is print for as many printable ASCII characters as text starts with
// and the row has room for. It returns how many those were.
func (g *grid) printASCII(text []byte) (n int) {
	if g.insert || g.noWrap || g.lineDrawing[g.charset] {
		return 0
	}
	for n < len(text) && n < g.Columns-g.x && ' ' <= text[n] && text[n] <= '~' {
		n++
	}
	if n == 0 {
		return 0
	}
	for i, cells := 0, g.rows[g.y].open(g.x, g.x+n); i < n; i++ {
		cells[i] = cell{char: rune(text[i]), style: g.pen}
	}
	g.x, g.lastChar = g.x+n, rune(text[n-1])
	return n
}

// wrap makes room for a character that does not fit on the row, and reports whether there is any.
func (g *grid) wrap(width int) bool {
	if g.noWrap {
		g.x = g.Columns - 1
		return width == 1
	}
	if g.x < g.Columns {
		g.rows[g.y].open(g.x, g.Columns)[0] = cell{char: wrapPad}
	}
	g.rows[g.y].wrapped, g.rows[g.y].severed = true, false
	g.x = 0
	g.lineFeed()
	g.rows[g.y].detached = false
	return true
}

func (g *grid) addMark(mark rune) {
	cells, x := g.rows[g.y].cells, g.x-1
	if x < 0 || x >= len(cells) {
		return
	}
	if cells[x].char == wideTail {
		x--
	}
	if i := slices.Index(cells[x].marks[:], 0); i >= 0 {
		cells[x].marks[i] = mark
	}
}

// open returns some of r's cells, in order to be overwritten.
func (r *row) open(from, to int) []cell {
	r.split(from)
	r.split(to)
	if have := len(r.cells); have < to {
		r.cells = slices.Grow(r.cells, to-have)[:to]
		clear(r.cells[have:max(from, have)])
	}
	return r.cells[from:to]
}

// split blanks a wide character whose halves lie on either side of x.
func (r *row) split(x int) {
	if 0 < x && x < len(r.cells) && r.cells[x].char == wideTail {
		r.cells[x-1], r.cells[x] = cell{}, cell{}
	}
}

// cut drops the cells from x on.
func (r *row) cut(x int) {
	r.split(x)
	r.cells = r.cells[:min(x, len(r.cells))]
}

// move shifts the cells from x on to the right by n blanks, or with a negative n over as many cells.
func (r *row) move(x, n int) {
	if x >= len(r.cells) {
		return
	}
	r.split(x)
	if n > 0 {
		r.cells = slices.Insert(r.cells, x, make([]cell, n)...)
		return
	}
	r.split(x - n)
	r.cells = slices.Delete(r.cells, x, min(x-n, len(r.cells)))
}

// erased is what erasing leaves: a blank in the pen's background colour.
func (g *grid) erased() cell { return cell{style: style{background: g.pen.background}} }

// erase blanks the columns of row y from one up to another.
func (g *grid) erase(y, from, to int) {
	r := &g.rows[y]
	to = min(to, g.Columns)
	if from >= to {
		return
	}
	if from == 0 && to == g.Columns {
		r.wrapped, r.severed, r.detached = false, false, true
		r.known = r.known || g.aligned || y == g.y
	}
	if g.erased().blank() && to >= len(r.cells) {
		r.cut(from)
		return
	}
	for i, cells := 0, r.open(from, to); i < len(cells); i++ {
		cells[i] = g.erased()
	}
}

func (g *grid) eraseRows(from, to int) {
	for y := from; y < to; y++ {
		g.erase(y, 0, g.Columns)
	}
}

func (g *grid) insertCells(n int) {
	if g.x = g.column(); g.betweenMargins() {
		n = min(n, g.right+1-g.x)
		g.rows[g.y].move(g.right+1-n, -n)
		g.rows[g.y].move(g.x, n)
		g.erase(g.y, g.x, g.x+n)
	}
}

func (g *grid) deleteCells(n int) {
	if g.x = g.column(); g.betweenMargins() {
		n = min(n, g.right+1-g.x)
		g.rows[g.y].split(g.right + 1)
		g.rows[g.y].move(g.x, -n)
		g.rows[g.y].move(g.right+1-n, n)
		g.erase(g.y, g.right+1-n, g.right+1)
	}
}

// carriageReturn moves the cursor to the left margin, or to the first column if it is left of that.
func (g *grid) carriageReturn() {
	if g.x < g.left {
		g.x = 0
	} else {
		g.x = g.left
	}
}

// lineFeed moves the cursor down, or scrolls at the bottom of the region.
func (g *grid) lineFeed() {
	g.x = g.column()
	if g.y != g.bottom {
		g.y = min(g.y+1, g.Rows-1)
		g.noteLineFeed()
	} else if g.betweenMargins() {
		g.scrollOut(1)
	}
}

func (g *grid) reverseLineFeed() {
	defer g.noteMove(g.y - 1)
	g.x = g.column()
	if g.y != g.top {
		g.y = max(g.y-1, 0)
	} else if g.betweenMargins() {
		g.scrollDown(g.top, 1)
	}
}

// keepsHistory reports whether rows that scroll away leave the top of the main screen.
func (g *grid) keepsHistory() bool { return g.top == 0 && !g.alternate() && !g.narrowed() }

// scrollOut scrolls the region up, and adds to the history.
func (g *grid) scrollOut(n int) {
	n = min(n, g.bottom+1-g.top)
	if g.keepsHistory() {
		g.history.add(g.rows[:n], &g.links)
	}
	g.scrollUp(g.top, n)
}

// scrollUp deletes n rows of the region at from, and brings in blank ones at its bottom.
func (g *grid) scrollUp(from, n int) {
	rows := g.rows[from : g.bottom+1]
	n = min(n, len(rows))
	if g.narrowed() {
		for y := n; y < len(rows); y++ {
			g.copyBetweenMargins(&rows[y-n], &rows[y])
		}
	} else {
		for range n {
			first := rows[0] // its cells are used again
			copy(rows, rows[1:])
			rows[len(rows)-1] = first
		}
	}
	for y := range n {
		g.erase(g.bottom-y, g.left, g.right+1)
	}
}

// scrollDown inserts n blank rows in the region at from, and drops as many at its bottom.
func (g *grid) scrollDown(from, n int) {
	rows := g.rows[from : g.bottom+1]
	n = min(n, len(rows))
	if g.narrowed() {
		for y := len(rows) - 1; y >= n; y-- {
			g.copyBetweenMargins(&rows[y], &rows[y-n])
		}
	} else {
		for range n {
			last := rows[len(rows)-1]
			copy(rows[1:], rows)
			rows[0] = last
		}
	}
	for y := range n {
		g.erase(from+y, g.left, g.right+1)
	}
}

func (g *grid) copyBetweenMargins(to, from *row) {
	from.split(g.left)
	from.split(g.right + 1)
	cells := to.open(g.left, g.right+1)
	clear(cells[copy(cells, from.cells[min(g.left, len(from.cells)):]):])
}

// moveTo puts the cursor at the nearest place that it may be in.
func (g *grid) moveTo(x, y int) {
	top, bottom := 0, g.Rows-1
	if g.origin {
		top, bottom = g.top, g.bottom
	}
	g.x, g.y = min(max(x, 0), g.Columns-1), min(max(y, top), bottom)
}

// moveDown moves the cursor down, or up if n is negative. It stops at the edge of the region.
func (g *grid) moveDown(n int) {
	y := g.y + n
	g.noteMove(y)
	if g.y >= g.top {
		y = max(y, g.top)
	}
	if g.y <= g.bottom {
		y = min(y, g.bottom)
	}
	g.moveTo(g.x, y)
}

// firstRow is the row that a program calls 1.
func (g *grid) firstRow() int {
	if g.origin {
		return g.top
	}
	return 0
}

// save keeps the cursor. A link is no part of it.
func (g *grid) save() {
	g.saved = g.cursor
	g.saved.pen.link = 0
	g.savedAgrees = g.savedAgrees || !g.alternate()
}

// restore brings back the saved cursor, and a wrap that was pending then.
func (g *grid) restore() {
	current := g.pen.link
	g.cursor = g.saved
	g.pen.link = current
	g.moveTo(g.x, g.y)
	if g.saved.x == g.Columns {
		g.x = g.Columns
	}
}

func (g *grid) showAlternate(on bool) {
	switch {
	case on && !g.alternate():
		g.rows, g.main = make([]row, g.Rows), g.rows
		g.saved, g.mainSaved = cursor{}, g.saved
	case !on && g.alternate():
		g.rows, g.main = g.main, nil
		g.saved, g.mainSaved = g.mainSaved, cursor{}
	}
}

// fillWithE draws the screen alignment pattern, from which vttest carves its pictures.
func (g *grid) fillWithE() {
	g.resetRegion()
	g.x, g.y, g.origin, g.pen.attributes = 0, 0, false, 0
	for y := range g.rows {
		g.rows[y] = row{cells: slices.Repeat([]cell{{char: 'E'}}, g.Columns)}
	}
}
