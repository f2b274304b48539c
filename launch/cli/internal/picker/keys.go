package picker

import (
	"io"
	"unicode"

	"aid/sshhop/terminal"
)

// The control characters with a meaning.
const (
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

// readKeys calls press with each key until that reports that the choice is made.
// It then reads no more, since later input is for the command. The end of the
// input counts as keyCancel.
func readKeys(in io.Reader, press func(key rune) (done bool)) {
	done := make(chan struct{})
	send := func(key rune) {
		if !isClosed(done) && press(key) {
			close(done)
		}
	}
	decoder := terminal.NewDecoder(func(events []terminal.Event) {
		for _, event := range events {
			for _, key := range keysOf(event) {
				send(key)
			}
		}
	})
	buf := make([]byte, 4096)
	for !isClosed(done) {
		n, err := in.Read(buf)
		if _, _ = decoder.Write(buf[:n]); err != nil {
			decoder.Flush()
			send(keyCancel)
		}
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// keysOf returns what an event types. An arrow is the control character that does
// the same, and a paste is only text.
func keysOf(event terminal.Event) (keys []rune) {
	switch char, typed := event.Key.Char(); {
	case event.Kind == terminal.PasteText:
		for _, char := range string(event.Raw) {
			if unicode.IsPrint(char) {
				keys = append(keys, char)
			}
		}
	case event.Kind != terminal.KeyEvent || event.Key.Released:
	case event.Key.Code == terminal.KeyUp:
		keys = []rune{keyUp}
	case event.Key.Code == terminal.KeyDown:
		keys = []rune{keyDown}
	case typed:
		keys = []rune{char}
	}
	return keys
}
