package screen

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"aid/sshhop/terminal"
)

// emulator is a Screen as the Handler of its scanner. It does to the grid what an
// xterm would do, and ignores whatever does not change the picture.
type emulator Screen

const tabWidth = 8

func (e *emulator) Text(text []byte) {
	if g := &e.grid; e.skimming && g.y == g.bottom {
		if g.keepsHistory() {
			g.history.clear() // it would have a gap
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
	switch g := &e.grid; char {
	case '\b':
		g.moveTo(g.x-1, g.y)
	case '\t':
		if g.x < g.Columns {
			g.moveTo((g.x/tabWidth+1)*tabWidth, g.y)
		}
	case '\n', '\v', '\f':
		g.lineFeed()
	case '\r':
		g.x = 0
	case 0x0e: // shift out
		g.charset = 1
	case 0x0f: // shift in
		g.charset = 0
	}
}

func (e *emulator) Escape(intermediate, final byte) {
	g := &e.grid
	if intermediate == '(' || intermediate == ')' {
		g.lineDrawing[intermediate-'('] = final == '0'
	}
	if intermediate != 0 {
		return
	}
	switch final {
	case '7':
		g.saved = g.cursor
	case '8':
		g.restore(g.saved)
	case 'D':
		g.lineFeed()
	case 'E':
		g.x = 0
		g.lineFeed()
	case 'M':
		g.reverseLineFeed()
	case 'c': // a full reset
		history := g.history
		*g = newGrid(g.Size, 0)
		g.history = history
	}
}

func (e *emulator) String(kind terminal.StringKind, text []byte) {
	if e.OnStatus == nil || kind != terminal.OSC {
		return
	}
	switch command, _, _ := bytes.Cut(text, []byte(";")); string(command) {
	case "0", "2", "7501":
		e.OnStatus((*Screen)(e))
	}
}

func (e *emulator) CSI(params []byte, final byte) {
	g := &e.grid
	if private, ok := bytes.CutPrefix(params, []byte("?")); ok && (final == 'h' || final == 'l') {
		for mode := range bytes.SplitSeq(private, []byte(";")) {
			e.setPrivateMode(number(mode), final == 'h')
		}
		return
	}
	if string(params) == "!" && final == 'p' { // a soft reset
		g.cursor, g.top, g.bottom, g.insert = cursor{x: g.x, y: g.y}, 0, g.Rows-1, false
		return
	}
	if len(params) > 0 && (params[0] > ';' || params[len(params)-1] < '0') {
		return // a prefix or an intermediate byte makes it another sequence
	}
	if final == 'm' {
		g.pen.apply(params)
		return
	}
	first, rest, _ := bytes.Cut(params, []byte(";"))
	second, _, _ := bytes.Cut(rest, []byte(";"))
	e.move(final, max(number(first), 1), max(number(second), 1))
	e.edit(final, number(first))
	switch n := number(first); final {
	case 'h', 'l':
		if n == 4 {
			g.insert = final == 'h'
		}
	case 'r':
		e.setRegion(n, number(second))
	case 'c', 'n':
		e.answer(final, n)
	}
}

// move handles the sequences that move the cursor. n and m are their parameters, at least 1.
func (e *emulator) move(final byte, n, m int) {
	switch g := &e.grid; final {
	case 'A':
		g.moveDown(-n)
	case 'B', 'e':
		g.moveDown(n)
	case 'C', 'a':
		g.moveTo(g.x+n, g.y)
	case 'D':
		g.moveTo(g.x-n, g.y)
	case 'E':
		g.x = 0
		g.moveDown(n)
	case 'F':
		g.x = 0
		g.moveDown(-n)
	case 'G', '`':
		g.moveTo(n-1, g.y)
	case 'H', 'f':
		g.moveTo(m-1, g.firstRow()+n-1)
	case 'd':
		g.moveTo(g.x, g.firstRow()+n-1)
	case 'I':
		g.moveTo((g.x/tabWidth+n)*tabWidth, g.y)
	case 'Z':
		g.moveTo(((g.x+tabWidth-1)/tabWidth-n)*tabWidth, g.y)
	case 's':
		g.saved = g.cursor
	case 'u':
		g.restore(g.saved)
	}
}

// edit handles the sequences that change cells. param is their first parameter.
func (e *emulator) edit(final byte, param int) {
	g, n := &e.grid, max(param, 1)
	inRegion := g.top <= g.y && g.y <= g.bottom
	switch {
	case final == '@':
		g.insertCells(n)
	case final == 'P':
		g.deleteCells(n)
	case final == 'X':
		g.erase(g.y, g.x, g.x+n)
	case final == 'K':
		e.eraseInLine(param)
	case final == 'J':
		e.eraseInScreen(param)
	case final == 'L' && inRegion:
		g.scrollDown(g.y, n)
	case final == 'M' && inRegion:
		g.scrollUp(g.y, n)
	case final == 'S':
		g.scrollOut(n)
	case final == 'T':
		g.scrollDown(g.top, n)
	case final == 'b' && g.lastChar != 0:
		for range min(n, g.Columns) {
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
		g.erase(g.y, g.x, g.Columns)
	case beforeCursor:
		g.erase(g.y, 0, g.x+1)
	case whole:
		g.erase(g.y, 0, g.Columns)
	}
}

func (e *emulator) eraseInScreen(part int) {
	e.eraseInLine(part)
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

// setRegion takes the numbers of the first and the last row, where 0 means the edge.
func (e *emulator) setRegion(first, last int) {
	g := &e.grid
	if last == 0 || last > g.Rows {
		last = g.Rows
	}
	first = max(first, 1)
	if first < last {
		g.top, g.bottom = first-1, last-1
		g.moveTo(0, g.firstRow())
	}
}

func (e *emulator) setPrivateMode(mode int, on bool) {
	switch g := &e.grid; mode {
	case 6:
		g.origin = on
		g.moveTo(0, g.firstRow())
	case 7:
		g.noWrap = !on
	case 47, 1047:
		g.showAlternate(on)
	case 1049:
		leaves := !on && g.alternate()
		g.showAlternate(on)
		if leaves {
			g.restore(g.mainCursor)
		}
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
		answer = fmt.Sprintf("\x1b[%d;%dR", g.y-g.firstRow()+1, min(g.x+1, g.Columns))
	}
	if answer != "" && e.OnQuery != nil {
		start, end := e.scanner.Sequence()
		e.OnQuery(answer, start, end)
	}
}
