package picker

import (
	"errors"
	"io"
	"os"
	"unicode"

	"golang.org/x/sys/unix"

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
	keySuspend   = 'Z' - '@'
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

// byteReader reads a terminal a byte at a time, so that what was typed after the last key stays there for the next program.
// It takes the byte after an Esc too, if there is one, since an Esc that comes alone is the key.
type byteReader struct{ tty *os.File }

func (r byteReader) Read(p []byte) (n int, err error) {
	for r.await(nil); ; {
		if _, err := r.tty.Read(p[n : n+1]); err != nil {
			return n, err
		}
		if n++; p[n-1] != keyEscape || n == len(p) || !r.await(&unix.Timeval{}) {
			return n, nil
		}
	}
}

// await reports whether there is input within the limit, where nil is none. It is needed even before a
// read, since another process may have made the terminal non-blocking. macOS cannot poll a terminal.
func (r byteReader) await(limit *unix.Timeval) bool {
	for fd := int(r.tty.Fd()); ; {
		var readable unix.FdSet
		readable.Set(fd)
		if n, err := unix.Select(fd+1, &readable, nil, nil, limit); !errors.Is(err, unix.EINTR) {
			return n > 0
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
