// Package terminal reads what is typed on a terminal, and follows what is written to one.
//
// A [Decoder] turns input into keys, pastes and the terminal's reports, in every
// encoding. A [Scanner] follows the modes and the strings in a program's output.
// Neither alters a byte. [Printable] and [Text] make text safe to show.
package terminal

const (
	bel = 0x07
	can = 0x18 // cancels a sequence, as sub does
	sub = 0x1a
	esc = 0x1b
)

// These bound the memory that a sequence or a string without an end can take.
const (
	maxSequence = 256
	maxString   = 8 << 10
)

// StringKind is the kind of a control string, named by the byte that follows its Esc.
type StringKind byte

// The kinds of control string.
const (
	OSC StringKind = ']' // titles, links, notifications and state reports
	DCS StringKind = 'P'
	APC StringKind = '_'
)

func isStringStart(c byte) bool {
	kind := StringKind(c)
	return kind == OSC || kind == DCS || kind == APC
}

// isFinal reports whether c ends a CSI sequence.
func isFinal(c byte) bool { return '@' <= c && c <= '~' }
