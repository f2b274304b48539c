package terminal

import "bytes"

// Tail finds the sequence or the character that output ends in the middle of, without
// a scan of all of it. An Esc ends whatever came before, so it parses only from the last
// Esc of each piece. The zero value is ready for use.
type Tail struct{ parser outputParser }

// Unfinished takes the next piece of output, and returns how many bytes at the end of all
// the output so far belong to something unfinished.
func (t *Tail) Unfinished(output []byte) int64 {
	// An Esc in the last byte may be the first half of a string's end, so the one before it counts.
	// IndexByte comes first because it is many times as fast on plain text.
	if head := output[:max(len(output)-1, 0)]; bytes.IndexByte(head, esc) >= 0 {
		output, t.parser.state = output[bytes.LastIndexByte(head, esc):], outputText
		t.parser.partial = t.parser.partial[:0]
	}
	t.parser.parse(output, ignored{})
	start, end := t.parser.unfinished()
	return end - start
}

// ignored is a Handler that does nothing.
type ignored struct{}

func (ignored) Text([]byte)               {}
func (ignored) Escape(_, _ byte)          {}
func (ignored) CSI([]byte, byte)          {}
func (ignored) String(StringKind, []byte) {}
