package predict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"aid/launch/internal/screen"
)

// editor is a program that takes keys. Each method returns its output.
type editor interface {
	// agent names its row, or is "".
	agent() string
	start(screen.Size) string
	resize(screen.Size) string
	press(key string) string
	// interrupt is output that no key has caused.
	interrupt(*rand.Rand) string
}

// ignoredKey does nothing in either editor, which makes a guess wrong.
const ignoredKey = "z"

// buffer is an editor's text.
type buffer struct {
	size  screen.Size
	text  []rune
	caret int
}

// edit applies any key but Enter. A wide character goes in as its code.
func (b *buffer) edit(key string) {
	switch {
	case key == "\x7f" && b.caret > 0:
		b.caret--
		b.text = slices.Delete(b.text, b.caret, b.caret+1)
	case key == "\x1b[D":
		b.caret = max(b.caret-1, 0)
	case key == "\x1b[C":
		b.caret = min(b.caret+1, len(b.text))
	case key[0] >= ' ' && key != "\x7f" && key != ignoredKey:
		chars := []rune(key)
		if len(key) > 1 {
			chars = []rune(fmt.Sprintf("%U", chars[0]))
		}
		b.text, b.caret = slices.Insert(b.text, b.caret, chars...), b.caret+len(chars)
	}
}

// lineEditor is like readline. It is on the main screen, moves only relative to its cursor, and lets the terminal wrap.
type lineEditor struct{ buffer }

// The prompt has no wide character, since tmux 3.6 counts one as three cells when it reflows.
const linePrompt, linePromptWidth = "\x1b[1;32mé:box\x1b[m$ \x1b[36m", len("e:box$ ")

func newLineEditor() editor { return &lineEditor{} }

func (*lineEditor) agent() string { return "" }

func (e *lineEditor) start(size screen.Size) string {
	e.size = size
	return "\x1b[?2004hWelcome\r\n" + e.draw()
}

// place returns where the cursor is when it is before that character.
func (e *lineEditor) place(index int) (x, y int) {
	return (linePromptWidth + index) % e.size.Columns, (linePromptWidth + index) / e.size.Columns
}

func (e *lineEditor) move(from, to int) string {
	_, fromY := e.place(from)
	x, y := e.place(to)
	return strings.Repeat("\x1b[A", max(fromY-y, 0)) + strings.Repeat("\x1b[B", max(y-fromY, 0)) + fmt.Sprintf("\x1b[%dG", x+1)
}

// write prints the text from that character on, and leaves no wrap pending.
func (e *lineEditor) write(from int) string {
	if x, _ := e.place(len(e.text)); x == 0 && from < len(e.text) {
		return string(e.text[from:]) + " \r"
	}
	return string(e.text[from:])
}

func (e *lineEditor) draw() string {
	return linePrompt + e.write(0) + e.move(len(e.text), e.caret)
}

// resize redraws the line, or else leaves it with whatever is in it and starts again below.
func (e *lineEditor) resize(size screen.Size) string {
	if e.size = size; size.Rows%2 == 0 {
		return e.redraw()
	}
	return strings.Repeat("\r\n", 1+(len(e.text)-e.caret+size.Columns)/size.Columns) + e.draw()
}

func (e *lineEditor) redraw() string {
	_, y := e.place(e.caret)
	return "\r\x1b[K" + strings.Repeat("\x1b[A\x1b[K", y) + e.draw()
}

func (e *lineEditor) press(key string) string {
	caret, length := e.caret, len(e.text)
	if key == "\r" {
		output := e.move(caret, length) + "\r\n\x1b[mran " + string(e.text) + "\r\n"
		e.text, e.caret = nil, 0
		return output + e.draw()
	}
	e.edit(key)
	switch from := min(caret, e.caret); {
	case len(e.text) == length:
		return e.move(caret, e.caret)
	case len(e.text) > length && caret == length:
		return e.write(from)
	default:
		return e.move(caret, from) + e.write(from) + "\x1b[K" + e.move(len(e.text), e.caret)
	}
}

// interrupt redraws the line, or leaves it as it is and scrolls it away.
func (e *lineEditor) interrupt(random *rand.Rand) string {
	if random.IntN(2) == 0 {
		return e.redraw()
	}
	return e.move(e.caret, len(e.text)) + strings.Repeat("\r\n\x1b[0;33m[1] done 漢字", 1+random.IntN(14)) + "\r\n" + e.draw()
}

// boxEditor is like pi. It has the alternate screen, synchronized frames, a box that grows
// upward and a caret of its own. It draws only the cells that change, so a trace would stay.
type boxEditor struct {
	buffer
	log []string
	// drawn has each cell's style and character. The second half of a wide one is "".
	drawn [][]string
}

func newBoxEditor() editor { return &boxEditor{log: []string{"ready"}} }

func (*boxEditor) agent() string { return "pi" }

func (e *boxEditor) start(size screen.Size) string {
	return "\x1b[?1049h\x1b[?2004h\x1b[?25l" + e.resize(size)
}

func (e *boxEditor) resize(size screen.Size) string {
	e.size, e.drawn = size, nil
	return e.frame("\x1b[m\x1b[2J")
}

func (e *boxEditor) press(key string) string {
	if e.edit(key); key == "\r" || len(e.text) > 100 {
		e.log, e.text, e.caret = append(e.log, string(e.text)), nil, 0
	}
	return e.frame("")
}

func (e *boxEditor) interrupt(random *rand.Rand) string {
	e.log = append(e.log, strings.Repeat("漢字 text ", 1+random.IntN(2)))
	return e.frame("")
}

// wrap breaks the text after the last space that fits, and returns the caret's place.
func (e *boxEditor) wrap() (rows []string, x, y int) {
	for start, width := 0, e.size.Columns-1; ; {
		row := string(e.text[start:min(start+width, len(e.text))])
		last := start+len(row) == len(e.text)
		if space := strings.LastIndexByte(row, ' '); !last && space >= 0 {
			row = row[:space+1]
		}
		if e.caret >= start {
			x, y = e.caret-start, len(rows)
		}
		if rows, start = append(rows, row), start+len(row); last {
			return rows, x, y
		}
	}
}

func (e *boxEditor) cells(style, text string) (row []string) {
	for _, char := range text {
		if row = append(row, style+string(char)); screen.Width(char) == 2 {
			row = append(row, "")
		}
	}
	return append(row, slices.Repeat([]string{" "}, e.size.Columns)...)[:e.size.Columns]
}

func (e *boxEditor) frame(first string) string {
	text, caretX, caretY := e.wrap()
	rule := e.cells("\x1b[34m", strings.Repeat("─", e.size.Columns))
	rows := slices.Repeat([][]string{e.cells("", "")}, e.size.Rows)
	for _, line := range e.log {
		rows = append(rows, e.cells("\x1b[3;38;5;208m", line))
	}
	rows = append(rows, rule)
	for y, line := range text {
		if rows = append(rows, e.cells("", line)); y == caretY {
			rows[len(rows)-1][caretX] = "\x1b[7m" + rows[len(rows)-1][caretX]
		}
	}
	rows = append(rows, rule, e.cells("\x1b[2m", "a footer"))
	rows = rows[len(rows)-e.size.Rows:]

	out := "\x1b[?2026h" + first
	for y, row := range rows {
		for x, cell := range row {
			if cell != "" && (e.drawn == nil && cell != " " || e.drawn != nil && cell != e.drawn[y][x]) {
				out += fmt.Sprintf("\x1b[%d;%dH\x1b[m%s", y+1, x+1, cell)
			}
		}
	}
	e.drawn = rows
	return out + fmt.Sprintf("\x1b[%d;%dH\x1b[?2026l", e.size.Rows-1-len(text)+caretY, caretX+1)
}
