package tty

// Escape watches typed keys for Enter, the escape character and a dot.
type Escape struct {
	char    byte
	midLine bool
	held    bool
	pasting bool
	recent  [len(pasteStart)]byte
}

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// NewEscape returns an Escape for char, which ssh makes ~ by default.
func NewEscape(char byte) *Escape { return &Escape{char: char} }

// Filter appends to out the keys to pass on. They are never altered, but an
// escape character at the start of a line waits for the key after it. Pasted
// text holds no escape.
func (e *Escape) Filter(out, keys []byte) (_ []byte, leave bool) {
	for _, key := range keys {
		switch {
		case e.held && key == '.':
			return out, true
		case e.held:
			out, e.held = append(out, e.char, key), false
		case key == e.char && !e.midLine && !e.pasting:
			e.held = true
		default:
			out = append(out, key)
		}
		e.midLine = key != '\r' && key != '\n'
		copy(e.recent[:], e.recent[1:])
		e.recent[len(e.recent)-1] = key
		switch string(e.recent[:]) {
		case pasteStart:
			e.pasting = true
		case pasteEnd:
			e.pasting = false
		}
	}
	return out, false
}
