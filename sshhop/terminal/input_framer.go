package terminal

import (
	"bytes"
	"unicode/utf8"
)

// Framer follows input that can stop at any byte, as that from a link can. It knows whether a
// paste is open, and holds back the start of a character or a sequence until its rest has come.
//
// It has no clock, so it holds nothing that may be a key by itself: Esc, Alt-[, or one byte on
// its own. The zero value is ready for use.
type Framer struct {
	held    []byte
	inPaste bool
	// matched is how much of the next paste marker the input ends with.
	matched int
}

// Take returns what is held and p, less an unfinished end.
func (f *Framer) Take(p []byte) (whole []byte) {
	for _, c := range p {
		marker := PasteStartMarker
		if f.inPaste {
			marker = PasteEndMarker
		}
		if c != marker[f.matched] {
			f.matched = 0
		}
		if c == marker[f.matched] {
			f.matched++
		}
		if f.matched == len(marker) {
			f.inPaste, f.matched = !f.inPaste, 0
		}
	}
	input := append(f.held, p...) //nolint:gocritic // held is replaced below
	n := len(input) - f.unfinished(input)
	f.held = bytes.Clone(input[n:])
	return input[:n]
}

// unfinished returns how many bytes at the end of input must wait.
func (f *Framer) unfinished(input []byte) int {
	switch {
	case f.inPaste && f.matched > 0:
		return f.matched
	case !f.inPaste && len(input) == 1:
		return 0
	}
	for n := 1; n < utf8.UTFMax && n <= len(input); n++ {
		if end := input[len(input)-n:]; !utf8.FullRune(end) {
			return n
		}
	}
	head := bytes.TrimRight(input, "0123456789:;<=>?")
	if params := len(input) - len(head); !f.inPaste && params > 0 && params < maxSequence && bytes.HasSuffix(head, []byte("\x1b[")) {
		return params + 2
	}
	return 0
}

// InPaste reports whether what Take has returned ends inside a paste.
func (f *Framer) InPaste() bool { return f.inPaste }

// Rewind forgets what is held, so that the input can go on after what Take has returned.
func (f *Framer) Rewind() {
	if len(f.held) > 0 {
		f.held, f.matched = nil, 0
	}
}

// EndOfEvent returns the first offset from n on at which input is between two events.
func EndOfEvent(input []byte, n int) (end int) {
	for _, event := range Events(input) {
		if end >= n {
			break
		}
		end += len(event.Raw)
	}
	if end < n {
		return len(input)
	}
	return end
}
