package screen

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"aid/sshhop/terminal"
)

// emulator is a Screen as the Handler of its scanner. It does to the grid what an
// xterm would do, and ignores whatever does not change the picture. Where tmux does
// otherwise, docs/dev/screen.md says which it follows.
type emulator Screen

func (e *emulator) Text(text []byte) {
	if g := &e.grid; e.skimming && g.y == g.bottom && !g.narrowed() {
		if g.keepsHistory() {
			g.history.clear() // it would have a gap
			g.history.cut = true
		}
		return
	}
	for len(text) > 0 {
		n := e.grid.printASCII(text)
		if n == 0 {
			var char rune
			char, n = utf8.DecodeRune(text)
			if unicode.IsControl(char) {
				e.control(char)
			} else {
				e.grid.print(char)
			}
		}
		text = text[n:]
	}
}

func (e *emulator) control(char rune) {
	g := &e.grid
	g.lastChar = 0
	switch char {
	case '\b':
		g.moveTo(g.column()-1, g.y)
	case '\t':
		g.tabForward(1)
	case '\n', '\v', '\f':
		g.lineFeed()
	case '\r':
		g.carriageReturn()
	case 0x0e: // shift out
		g.charset = 1
	case 0x0f: // shift in
		g.charset = 0
	}
}

func (e *emulator) Escape(intermediate, final byte) {
	g := &e.grid
	g.lastChar = 0
	switch [2]byte{intermediate, final} {
	case [2]byte{0, '7'}:
		g.save()
	case [2]byte{0, '8'}:
		g.noteRestore()
		g.restore()
	case [2]byte{0, 'D'}:
		g.lineFeed()
	case [2]byte{0, 'E'}:
		g.lineFeed()
		g.carriageReturn()
	case [2]byte{0, 'H'}:
		g.tabs.set(g.column(), true)
	case [2]byte{0, 'M'}:
		g.reverseLineFeed()
	case [2]byte{0, 'c'}: // a full reset
		history, links := g.history, g.links
		*g = newGrid(g.Size, 0)
		g.history, g.links, g.aligned = history, links, true
		setKnown(g.rows, true)
	case [2]byte{'#', '8'}:
		g.fillWithE()
	case [2]byte{'(', final}, [2]byte{')', final}:
		g.lineDrawing[intermediate-'('] = final == '0'
	}
}

func (e *emulator) String(kind terminal.StringKind, text []byte) {
	e.grid.lastChar = 0
	if kind != terminal.OSC {
		return
	}
	switch command, args, _ := bytes.Cut(text, []byte(";")); string(command) {
	case "8":
		e.grid.setLink(args)
	case "52":
		if e.OnCopy != nil {
			e.OnCopy(args)
		}
	case "0", "2", "7501":
		if e.OnStatus != nil {
			e.OnStatus((*Screen)(e))
		}
	}
}

func (e *emulator) CSI(params []byte, final byte) {
	switch g := &e.grid; {
	case len(params) > 0 && params[0] == '?':
		e.privateCSI(params[1:], final)
	case string(params) == "!" && final == 'p': // a soft reset
		g.resetRegion()
		g.cursor, g.saved = cursor{x: g.x, y: g.y, pen: style{link: g.pen.link}}, cursor{}
		g.insert, g.noWrap, g.sideMargins = false, false, false
	case len(params) > 0 && (params[0] > ';' || params[len(params)-1] < '0'):
		// A prefix or an intermediate byte makes it another sequence.
	case final == 'm':
		g.pen.apply(params)
	default:
		e.plainCSI(params, final)
	}
	e.grid.lastChar = 0
}

func (e *emulator) privateCSI(params []byte, final byte) {
	switch final {
	case 'h', 'l':
		for mode := range bytes.SplitSeq(params, []byte(";")) {
			e.setPrivateMode(number(mode), final == 'h')
		}
	case 'J', 'K': // these spare protected cells, of which the model has none
		e.edit(final, number(params))
	case 'W':
		if number(params) == 5 {
			e.grid.tabs = tabStops{}
		}
	}
}

func (e *emulator) plainCSI(params []byte, final byte) {
	first, rest, several := bytes.Cut(params, []byte(";"))
	second, _, _ := bytes.Cut(rest, []byte(";"))
	switch g, n, m := &e.grid, number(first), number(second); {
	case final == 'h' || final == 'l':
		for mode := range bytes.SplitSeq(params, []byte(";")) {
			if number(mode) == 4 {
				g.insert = final == 'h'
			}
		}
	case final == 'r':
		e.setMargins(&g.top, &g.bottom, n, m, g.Rows)
	case final == 's' && g.sideMargins:
		e.setMargins(&g.left, &g.right, n, m, g.Columns)
	case final == 's' && len(params) == 0:
		g.save()
	case final == 'u' && len(params) == 0:
		g.noteRestore()
		g.restore()
	case final == 'g' && n == 0:
		g.tabs.set(g.column(), false)
	case final == 'g' && n == 3:
		g.tabs.clear()
	case final == 'c' || final == 'n':
		e.answer(final, n)
	case final == 'T' && several: // it starts a kind of mouse tracking
	default:
		e.move(final, max(n, 1), max(m, 1))
		e.edit(final, n)
	}
}

// move handles the sequences that move the cursor. n and m are their parameters, at least 1.
func (e *emulator) move(final byte, n, m int) {
	switch g := &e.grid; final {
	case 'A':
		g.moveDown(-n)
	case 'B':
		g.moveDown(n)
	case 'C', 'a':
		g.moveTo(g.x+n, g.y)
	case 'D':
		g.moveTo(g.column()-n, g.y)
	case 'E':
		g.carriageReturn()
		g.moveDown(n)
	case 'F':
		g.carriageReturn()
		g.moveDown(-n)
	case 'G', '`':
		g.moveTo(n-1, g.y)
	case 'H', 'f':
		g.align()
		g.moveTo(m-1, g.firstRow()+n-1)
	case 'd':
		g.align()
		g.moveTo(g.x, g.firstRow()+n-1)
	case 'e':
		g.noteMove(g.y + n)
		g.moveTo(g.x, g.y+n)
	case 'I':
		g.tabForward(n)
	case 'Z':
		g.tabBack(n)
	}
}

// edit handles the sequences that change cells. param is their first parameter.
func (e *emulator) edit(final byte, param int) {
	g, n := &e.grid, max(param, 1)
	inRegion := g.top <= g.y && g.y <= g.bottom && g.betweenMargins()
	switch {
	case final == '@':
		g.insertCells(n)
	case final == 'P':
		g.deleteCells(n)
	case final == 'X':
		g.x = g.column()
		g.erase(g.y, g.x, g.x+n)
	case final == 'K':
		e.eraseInLine(param)
	case final == 'J':
		e.eraseInScreen(param)
	case final == 'L' && inRegion:
		g.scrollDown(g.y, n)
		g.x = g.left
	case final == 'M' && inRegion:
		g.scrollUp(g.y, n)
		g.x = g.left
	case final == 'S':
		g.scrollOut(n)
	case final == 'T' || final == '^':
		g.scrollDown(g.top, n)
	case final == 'b' && g.lastChar != 0:
		for range min(n, g.Columns*g.Rows) {
			g.print(g.lastChar)
		}
	}
}

// The parts of a line or of the screen that can be erased.
const (
	afterCursor = iota
	beforeCursor
	whole
	scrollback
)

func (e *emulator) eraseInLine(part int) {
	switch g := &e.grid; part {
	case afterCursor:
		// While a wrap is pending this erases nothing, as in tmux. xterm loses the last character.
		if g.x < g.Columns {
			g.erase(g.y, g.x, g.Columns)
			r := &g.rows[g.y]
			r.wrapped, r.severed = false, r.severed || r.wrapped
		}
	case beforeCursor:
		g.erase(g.y, 0, g.x+1)
	case whole:
		g.erase(g.y, 0, g.Columns)
	}
}

func (e *emulator) eraseInScreen(part int) {
	e.eraseInLine(part)
	e.grid.noteErase(part)
	switch g := &e.grid; part {
	case afterCursor:
		g.eraseRows(g.y+1, g.Rows)
	case beforeCursor:
		g.eraseRows(0, g.y)
	case whole:
		g.eraseRows(0, g.Rows)
	case scrollback:
		g.history.clear()
	}
}

// setMargins sets the start and the end of the scroll region along a side of that length.
// It takes the numbers of the first and the last row or column, where 0 means the edge.
func (e *emulator) setMargins(start, end *int, first, last, length int) {
	if last == 0 || last > length {
		last = length
	}
	if first = max(first, 1); first < last {
		*start, *end = first-1, last-1
		e.grid.align()
		e.grid.moveTo(0, e.grid.firstRow())
	}
}

func (e *emulator) setPrivateMode(mode int, on bool) {
	switch g := &e.grid; mode {
	case 6:
		g.origin = on
		g.align()
		g.moveTo(0, g.firstRow())
	case 7:
		g.noWrap = !on
	case 69:
		if g.sideMargins = on; !on {
			g.left, g.right = 0, g.Columns-1
		}
	case 47, 1047:
		g.showAlternate(on)
	case 1048, 1049:
		e.switchCursor(on, mode == 1049)
	}
}

// switchCursor saves or restores the cursor. With screens, it also enters a cleared alternate screen, or leaves it.
func (e *emulator) switchCursor(on, screens bool) {
	g := &e.grid
	if on {
		g.save()
	}
	if screens {
		g.showAlternate(on)
	}
	if !on {
		g.restore()
	} else if screens {
		g.x = g.column()
		g.eraseRows(0, g.Rows)
	}
}

// answer replies only where every terminal would say much the same. Any other
// answer, such as a colour or a protocol, would claim what a later one may lack.
func (e *emulator) answer(final byte, param int) {
	var answer string
	switch g := &e.grid; {
	case final == 'c' && param == 0:
		answer = "\x1b[?1;2c" // a VT100, as tmux says
	case final == 'n' && param == 5:
		answer = "\x1b[0n"
	case final == 'n' && param == 6:
		answer = fmt.Sprintf("\x1b[%d;%dR", g.y-g.firstRow()+1, g.column()+1)
	}
	if answer != "" && e.OnQuery != nil {
		start, end := e.scanner.Sequence()
		e.OnQuery(answer, start, end)
	}
}
