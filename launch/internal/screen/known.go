package screen

import "slices"

// alignment relates the main screen to that of a terminal which showed other things before
// the program began. With [row.known] it says where a patch can be drawn and taken away.
type alignment struct {
	// aligned means that the model's row numbers are the terminal's.
	aligned bool
	// savedAgrees means that restoring the saved cursor brings the model and the terminal to the same text.
	savedAgrees bool
	unseen      unseen
}

// unseen is what the terminal has in the rows that the model does not know.
type unseen uint8

const (
	blankBelowCursor unseen = iota // as under a shell's command line
	allBlank
	anyText
)

// Forget tells s that others have written to the terminal, which leaves its cursor on a fresh line.
// The picture stays, but no patch is drawn on a row of the main screen until the program has renewed it.
func (s *Screen) Forget() {
	s.grid.alignment = alignment{}
	setKnown(s.grid.rows, false)
	setKnown(s.grid.main, false)
}

func setKnown(rows []row, known bool) {
	for y := range rows {
		rows[y].known = known
	}
}

// unaligned reports whether the terminal has the rows that are showing at an unknown height.
func (g *grid) unaligned() bool { return !g.aligned && !g.alternate() }

// align notes a move to a row by its number. What was drawn before is now at the wrong height.
func (g *grid) align() {
	if g.unaligned() {
		blank := g.unseen == allBlank && !slices.ContainsFunc(g.rows, func(r row) bool { return len(r.cells) > 0 })
		setKnown(g.rows, blank)
		g.alignment = alignment{aligned: true, unseen: anyText}
	}
}

// noteMove notes a relative move to row y. Above the first row the terminal has older text,
// and below the known ones it may end.
func (g *grid) noteMove(y int) {
	switch {
	case !g.unaligned():
	case y < 0:
		g.unseen = anyText
		setKnown(g.rows, false)
	case y < g.y && !g.rows[g.y].known:
		g.unseen = anyText
	case y > g.y && (y >= g.Rows || !g.rows[y].known):
		setKnown(g.rows, false)
	}
}

// noteLineFeed notes that a line feed has brought the cursor to its row, which so exists on the terminal.
func (g *grid) noteLineFeed() {
	if r := &g.rows[g.y]; g.unaligned() {
		r.known = r.known || g.unseen != anyText && len(r.cells) == 0
		g.aligned, g.savedAgrees = g.y == g.Rows-1, false // the terminal may have scrolled
	}
}

// noteErase notes that a part of the screen has been erased.
func (g *grid) noteErase(part int) {
	switch {
	case !g.unaligned():
	case part == whole:
		g.unseen = allBlank
	case part == afterCursor && g.unseen == anyText:
		g.unseen = blankBelowCursor
	}
}

// noteRestore notes that the saved cursor is about to come back.
func (g *grid) noteRestore() {
	if !g.alternate() && !g.savedAgrees {
		g.alignment = alignment{unseen: anyText}
		setKnown(g.rows, false)
	}
}

// continues reports whether row y's line goes on in the next row, in a terminal that reflows.
func (g *grid) continues(y int) bool {
	return y+1 < len(g.rows) && g.rows[y].wrapped && !g.rows[y+1].detached
}

// disputed reports whether terminals that reflow disagree on whether row y's line goes on in the next row.
func (g *grid) disputed(y int) bool {
	return 0 <= y && y+1 < len(g.rows) && g.rows[y].severed && !g.rows[y+1].detached
}

// lineOf returns the first and the last row of the line that row y is in.
func (g *grid) lineOf(y int) (first, last int) {
	for first = y; first > 0 && g.continues(first-1); {
		first--
	}
	for last = y; g.continues(last); {
		last++
	}
	return first, last
}

// reaches reports whether the cursor can go to row y and back by relative moves. The
// lines on the way must be known as a whole, since a resize would reflow them so.
func (g *grid) reaches(y int) bool {
	if y < 0 || y >= g.Rows {
		return false
	}
	from, to := min(y, g.y), max(y, g.y)
	if from < g.top && g.top <= to || from <= g.bottom && g.bottom < to {
		return false // a move stops at the edge of the scroll region
	}
	if g.alternate() {
		return true
	}
	from, _ = g.lineOf(from)
	_, to = g.lineOf(to)
	for y := from; y <= to; y++ {
		if !g.rows[y].known || g.disputed(y-1) || g.disputed(y) {
			return false
		}
	}
	return true
}
