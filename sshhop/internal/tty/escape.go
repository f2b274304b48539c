package tty

import "bytes"

// Escape watches typed keys for Enter, the escape character and a dot.
type Escape struct {
	char    byte
	held    bool // char has not been passed on yet
	pasting bool
	recent  [len(pasteStart)]byte
	// saved is the stage before the latest ESC.
	stage, saved escapeStage
}

type escapeStage int

const (
	lineStart escapeStage = iota
	afterChar
	midLine
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// keyRelease ends kitty's report of a key going up, which is not a key.
	keyRelease = ":3u"
)

// NewEscape returns an Escape for char, which ssh makes ~ by default.
func NewEscape(char byte) *Escape { return &Escape{char: char} }

// Filter appends to out the keys to pass on. They are never altered, but an
// escape character at the start of a line waits for the key after it. Pasted
// text holds no escape.
func (e *Escape) Filter(out, keys []byte) (_ []byte, leave bool) {
	for _, key := range keys {
		if e.stage == afterChar && key == '.' {
			return out, true
		}
		if e.held {
			out = append(out, e.char)
		}
		if e.held = e.stage == lineStart && key == e.char && !e.pasting; !e.held {
			out = append(out, key)
		}
		e.advance(key)
	}
	return out, false
}

func (e *Escape) advance(key byte) {
	copy(e.recent[:], e.recent[1:])
	e.recent[len(e.recent)-1] = key
	if recent := string(e.recent[:]); recent == pasteStart || recent == pasteEnd {
		e.pasting = recent == pasteStart
	}
	switch {
	case e.held:
		e.stage = afterChar
	case key == '\r' || key == '\n':
		e.stage = lineStart
	case key == esc:
		e.stage, e.saved = midLine, e.stage
	case bytes.HasSuffix(e.recent[:], []byte(keyRelease)):
		e.stage, e.saved = e.saved, midLine
	default:
		e.stage = midLine
	}
}
