// Package screen keeps a model of what a program has drawn on its terminal, so
// that the same can be drawn on another, at another size.
//
// A [Follower] feeds a [Screen] in the background, so the model is never between
// the program and the real terminal. The model has only what drawing takes: the
// characters, their styles and links, the cursor, the tab stops and the scroll region. The
// modes, the colours, the title and the state reports are kept by [terminal.Scanner],
// which also does the parsing.
//
// The emulators that Go has did not fit: they manage 1 to 2 MB/s, keep no record
// of wrapped lines, and would add half a millisecond to each start of dl.
package screen

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"aid/sshhop/terminal"
)

// Size is a screen's size, in cells.
type Size struct{ Columns, Rows int }

// maxSide bounds the memory that a wrong size can take.
const maxSide = 1000

func (s Size) valid() Size {
	if s.Columns <= 0 || s.Rows <= 0 {
		return Size{80, 24}
	}
	return Size{min(max(s.Columns, 2), maxSide), min(s.Rows, maxSide)}
}

// Screen is the model. It is not safe for concurrent use.
type Screen struct {
	// OnQuery, if set, is called for each query that any terminal answers alike,
	// with the answer and the query's offsets in the output.
	OnQuery func(answer string, start, end int64)
	// OnStatus, if set, is called after each title and each state report.
	OnStatus func(*Screen)
	// OnCopy, if set, is given the arguments of each OSC 52, which sets the terminal's clipboard.
	OnCopy func(args []byte)

	scanner terminal.Scanner
	grid    grid
	// skimming is set while text may be passed over.
	skimming bool
}

// New returns an empty Screen that keeps up to scrollback lines that have left its top.
func New(size Size, scrollback int) *Screen {
	s := &Screen{grid: newGrid(size.valid(), scrollback)}
	s.scanner.Handler = (*emulator)(s)
	return s
}

// Feed takes the next piece of output, which may end anywhere.
func (s *Screen) Feed(output []byte) { s.scanner.Scan(output) }

// skim is Feed for plain lines that enough others follow to scroll them away. Once
// the cursor is on the row that scrolls, it passes over their text, which is nearly
// all the work. It still follows their styles.
func (s *Screen) skim(output []byte) {
	s.skimming = true
	s.scanner.Scan(output)
	s.skimming = false
}

// Offset is how much of the output the Screen shows: all of it, less a sequence
// or a character that it ends in the middle of.
func (s *Screen) Offset() int64 {
	start, _ := s.scanner.Unfinished()
	return start
}

// Resize changes the size as a terminal does: the main screen's lines are wrapped
// again, and the alternate screen is cut.
func (s *Screen) Resize(size Size) { s.grid.resize(size.valid()) }

// Clear empties the screen and its scrollback.
func (s *Screen) Clear() { s.grid = newGrid(s.grid.Size, s.grid.history.limit) }

// cell is one place on the screen. The zero value is a blank.
type cell struct {
	char rune
	// marks are the characters of no width that follow char, such as accents.
	marks [2]rune
	style style
}

// Values of cell.char that stand for no character.
const (
	wideTail rune = -1 // the second half of a wide character
	wrapPad  rune = -2 // the last column, where a wide character did not fit
)

// blank reports whether c shows nothing.
func (c cell) blank() bool { return c == cell{} || c == cell{char: ' '} || c.char == wrapPad }

// row is a line of the screen. The cells beyond its end are blank.
type row struct {
	cells []cell
	// wrapped means that its text goes on in the next row.
	wrapped bool
	// known means that a terminal which has shown the output has this row too, with nothing else
	// in it. It counts only on the main screen.
	known bool
	// detached means that all of it was erased, and no text has wrapped into it since. In tmux, unlike xterm, that ends the line above.
	detached bool
	// severed means that it was wrapped until its end was erased. In xterm, unlike tmux, that ends its line.
	severed bool
}

// cellsOf returns how many cells a character takes. The model counts each on its own, as
// xterm does, since a program may send the parts of one grapheme at different times.
func cellsOf(char rune) int {
	switch {
	case char < 0x300:
		return 1
	case unicode.In(char, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func (c *cell) appendText(out []byte) []byte {
	switch c.char {
	case wideTail:
		return out
	case 0, wrapPad:
		out = append(out, ' ')
	default:
		out = utf8.AppendRune(out, c.char)
	}
	for _, mark := range c.marks {
		if mark != 0 {
			out = utf8.AppendRune(out, mark)
		}
	}
	return out
}
