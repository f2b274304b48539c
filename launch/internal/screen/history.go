package screen

import (
	"bytes"
	"slices"
)

const (
	// maxHistoryBytes bounds the history of a program whose lines are very long or very colourful.
	maxHistoryBytes = 1 << 20
	// maxOpenRows bounds the start of a line that is kept as cells.
	maxOpenRows = 50
	// maxPiece is the length from which a line is dropped a part at a time.
	maxPiece = 16 << 10
)

// history is the rows that have left the top of the main screen, oldest first.
// They are kept as the bytes that draw them, with no line end after a row that
// wrapped. So a terminal of any width wraps them for itself.
type history struct {
	limit int // in lines
	text  []byte
	// lengths has the length of each line in text, or of each piece of a very long one.
	lengths []int32
	// open follows text. It is the start of a line whose end is still on the screen,
	// and is kept as cells so that a resize can wrap that line as a whole.
	open []row
	// cut means that it has had to let lines go.
	cut bool
}

func (h *history) add(rows []row, l *links) {
	if h.limit == 0 {
		return
	}
	for _, r := range rows {
		if r.wrapped && len(h.open) < maxOpenRows {
			h.open = append(h.open, row{cells: slices.Clone(r.cells), wrapped: true})
			continue
		}
		for _, start := range h.open {
			h.store(start, l)
		}
		h.open = h.open[:0]
		h.store(r, l)
	}
}

// store adds a row to text, and drops the oldest lines that are then over a limit.
func (h *history) store(r row, l *links) {
	before, continues := len(h.text), h.endsInLine()
	if continues && r.onlySpaces() {
		h.text = append(h.text, ' ')
	}
	h.text = r.appendLine(h.text, l)
	if !continues || h.lengths[len(h.lengths)-1] >= maxPiece {
		h.lengths = append(h.lengths, 0)
	}
	h.lengths[len(h.lengths)-1] += int32(len(h.text) - before)
	for len(h.lengths) > h.limit || len(h.text) > maxHistoryBytes {
		h.text, h.lengths, h.cut = h.text[h.lengths[0]:], h.lengths[1:], true
	}
}

// endsInLine reports whether the last line of text goes on.
func (h *history) endsInLine() bool { return len(h.text) > 0 && h.text[len(h.text)-1] != '\n' }

// lastLines returns the last n whole lines of text, and what follows them.
func lastLines(text []byte, n int) []byte {
	start := len(text)
	for ; n >= 0 && start >= 0; n-- {
		start = bytes.LastIndexByte(text[:start], '\n')
	}
	return text[start+1:]
}

func (h *history) clear() { *h = history{limit: h.limit, text: h.text[:0], lengths: h.lengths[:0]} }
