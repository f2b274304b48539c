package picker

import "bufio"

// The keys with a meaning. Arrows and Esc are read as the control keys that do the same.
const (
	keyNone      = 0
	keyCancel    = 'C' - '@'
	keyEOF       = 'D' - '@'
	keyBackspace = 'H' - '@'
	keyDown      = 'N' - '@'
	keyUp        = 'P' - '@'
	keyClear     = 'U' - '@'
	keyClearWord = 'W' - '@'
	keyEscape    = 0x1b
	keyDelete    = 0x7f
)

// readKeys sends each key, until one ends the choice.
func readKeys(in *bufio.Reader, keys chan<- rune) {
	for {
		key := readKey(in)
		keys <- key
		if key == keyCancel || key == '\r' || key == '\n' {
			return
		}
	}
}

func readKey(in *bufio.Reader) rune {
	key, _, err := in.ReadRune()
	// A terminal writes an escape sequence at once, so an Esc that comes alone is the key.
	if err != nil || key == keyEscape && in.Buffered() == 0 {
		return keyCancel
	}
	if key != keyEscape {
		return key
	}
	if kind, _ := in.ReadByte(); kind != '[' && kind != 'O' {
		return keyNone
	}
	for {
		switch final, err := in.ReadByte(); {
		case final == 'A':
			return keyUp
		case final == 'B':
			return keyDown
		case err != nil || final >= '@':
			return keyNone
		}
	}
}
