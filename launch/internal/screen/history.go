package screen

import "slices"

const (
	// maxHistoryBytes bounds the history of a program whose lines are very long or very colourful.
	maxHistoryBytes = 1 << 20
	// maxOpenRows bounds the start of a line that is kept as cells.
	maxOpenRows = 50
)

// history is the rows that have left the top of the main screen, oldest first.
// They are kept as the bytes that draw them, with no line end after a row that
// wrapped. So a terminal of any width wraps them for itself.
type history struct {
	limit int // in rows
	text  []byte
	// lengths has the length of each row in text.
	lengths []int32
	// open follows text. It is the start of a line whose end is still on the screen,
	// and is kept as cells so that a resize can wrap that line as a whole.
	open []row
}

func (h *history) add(rows []row) {
	if h.limit == 0 {
		return
	}
	for _, r := range rows {
		if r.wrapped && len(h.open) < maxOpenRows {
			h.open = append(h.open, row{slices.Clone(r.cells), true})
			continue
		}
		for _, start := range h.open {
			h.store(start)
		}
		h.open = h.open[:0]
		h.store(r)
	}
}

// store adds a row to text, and drops the oldest ones that are then over a limit.
func (h *history) store(r row) {
	before := len(h.text)
	if before > 0 && h.text[before-1] != '\n' && r.onlySpaces() {
		h.text = append(h.text, ' ')
	}
	h.text = r.appendLine(h.text)
	h.lengths = append(h.lengths, int32(len(h.text)-before))
	for len(h.lengths) > h.limit || len(h.text) > maxHistoryBytes {
		h.text, h.lengths = h.text[h.lengths[0]:], h.lengths[1:]
	}
}

// last returns the bytes of the newest n rows of text.
func (h *history) last(n int) []byte {
	size := 0
	for _, length := range h.lengths[max(len(h.lengths)-max(n, 0), 0):] {
		size += int(length)
	}
	return h.text[len(h.text)-size:]
}

func (h *history) clear() { h.text, h.lengths, h.open = h.text[:0], h.lengths[:0], nil }
