package screen

// View reads a Screen and cannot change it. It is valid only during the call that it is passed to.
// Columns and rows count from 0. On the main screen, row 0 is the one on which the program began.
type View struct{ screen *Screen }

// View returns the read-only view of s.
func (s *Screen) View() View { return View{s} }

// Size returns the screen's size.
func (v View) Size() Size { return v.screen.grid.Size }

// Text is [Screen.Text].
func (v View) Text() string { return v.screen.Text() }

// Title returns the title that the program has set.
func (v View) Title() string { return v.screen.scanner.Title() }

// Offset is [Screen.Offset]. It grows with each piece of output.
func (v View) Offset() int64 { return v.screen.Offset() }

// Alternate reports whether the alternate screen is showing.
func (v View) Alternate() bool { return v.screen.grid.alternate() }

// WantsPastes reports whether bracketed paste is on, as it is in most line editors.
func (v View) WantsPastes() bool { return v.screen.scanner.WantsPastes() }

// Settled reports whether the output has stopped outside any sequence, character and synchronized frame.
func (v View) Settled() bool {
	start, end := v.screen.scanner.Unfinished()
	return start == end && !v.screen.scanner.InFrame()
}

// Cursor is a place of the cursor. X is the number of columns while a wrap is pending.
type Cursor struct {
	X, Y    int
	Visible bool
}

// Cursor returns the program's cursor.
func (v View) Cursor() Cursor {
	return Cursor{v.screen.grid.x, v.screen.grid.y, v.screen.scanner.CursorVisible()}
}

// Wrapped reports whether the terminal has wrapped row y into the next.
func (v View) Wrapped(y int) bool {
	rows := v.screen.grid.rows
	return 0 <= y && y < len(rows) && rows[y].wrapped
}

// Cell is what one place on the screen shows. Cells that look the same are equal.
type Cell struct {
	// Char is a space in a blank cell, and WideTail in the second half of a wide character.
	Char rune
	// Marks are the characters of no width that follow Char, such as accents.
	Marks [2]rune
	Style Style
}

// WideTail is the [Cell.Char] of the second half of a wide character.
const WideTail = wideTail

// Cell returns the cell in column x of row y. Outside the screen it is blank.
func (v View) Cell(x, y int) Cell {
	rows := v.screen.grid.rows
	if y < 0 || y >= len(rows) || x < 0 {
		return Cell{Char: ' '}
	}
	return rows[y].at(x).view()
}

func (c cell) view() Cell {
	if c.char == 0 || c.char == wrapPad {
		c.char = ' '
	}
	return Cell{c.char, c.marks, styleOf(c.style)}
}

// Width returns how many cells the model gives a character: 0, 1 or 2.
func Width(char rune) int { return cellsOf(char) }

// Style is a cell's colours and attributes, without its link. The zero value is the terminal's default.
type Style struct{ style style }

func styleOf(s style) Style {
	s.link = 0 // its number does not outlast the next output
	return Style{s}
}

// Faint reports whether s is dim, as a placeholder is.
func (s Style) Faint() bool { return s.style.attributes&faint != 0 }

// Inverse reports whether s swaps its colours, as a caret that a program draws does.
func (s Style) Inverse() bool { return s.style.attributes&inverse != 0 }

// WithFaint returns s, dim or not.
func (s Style) WithFaint(on bool) Style { return s.with(faint, on) }

// WithInverse returns s, with its colours swapped or not.
func (s Style) WithInverse(on bool) Style { return s.with(inverse, on) }

func (s Style) with(a attributes, on bool) Style {
	if s.style.attributes &^= a; on {
		s.style.attributes |= a
	}
	return s
}
