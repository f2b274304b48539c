package editor

import (
	"bytes"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"aid/launch/internal/pollfile"
)

const (
	// hangUpWait is how long the editor's sh has to end after a hang-up.
	hangUpWait = time.Second
	// lastOutputWait is how long the output may go on after the editor's end. A window
	// that it has started may hold the terminal open for as long as it likes.
	lastOutputWait = 200 * time.Millisecond
	// maxLastOutput is more than a pty holds.
	maxLastOutput = 256 << 10
	// typeWait is how long input waits for an editor that does not read it.
	typeWait = 2 * time.Second
)

// terminal is the pty on which the editor runs.
type terminal struct {
	master, slave *os.File

	mu sync.Mutex // keeps the input in order, and guards the rest
	// shown is set once the editor's output is on the screen. early is the input that waits for that.
	shown bool
	early []byte
}

func openTerminal() (*terminal, error) {
	master, slave, err := pollfile.OpenPty()
	if err != nil {
		return nil, err
	}
	return &terminal{master: master, slave: slave}, nil
}

func (t *terminal) resize(columns, rows int) {
	pollfile.Resize(t.master, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
}

// echoes reports whether the pty itself would print what is typed.
func (t *terminal) echoes() bool {
	modes, err := pollfile.Modes(t.master)
	return err == nil && modes.Lflag&unix.ECHO != 0
}

// write types input. Its echo would pass for the editor's first output, and take the screen for one
// that has a window. So until there is output, a line waits for its end, as it would in the pty.
func (t *terminal) write(input []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.early = append(t.early, input...)
	if t.shown || !t.echoes() || bytes.ContainsAny(input, "\r\n\x04") {
		t.flush()
	}
}

// noteShown lets the input that has waited through.
func (t *terminal) noteShown() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shown = true
	t.flush()
}

// flush drops what the editor does not take, so that a later Ctrl-C is still read. The caller holds mu.
func (t *terminal) flush() {
	if len(t.early) > 0 {
		_ = t.master.SetWriteDeadline(time.Now().Add(typeWait))
		_, _ = t.master.Write(t.early)
		t.early = nil
	}
}

// copyOutput passes the output on in the background. Call finish once the editor has ended; it waits for the rest.
func (t *terminal) copyOutput(to io.Writer) (finish func()) {
	var ended atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		buffer := make([]byte, 32<<10)
		shown := sync.OnceFunc(func() { go t.noteShown() }) // the editor may not read until its output is taken
		for left := maxLastOutput; left > 0; {
			last := ended.Load()
			if last {
				_ = t.master.SetReadDeadline(time.Now().Add(lastOutputWait))
			}
			n, err := t.master.Read(buffer)
			if n > 0 {
				_, _ = to.Write(buffer[:n]) // a terminal that has gone ends dl with a hang-up
				shown()
			}
			if last {
				left -= max(n, 4<<10) // so that a trickle ends too
			}
			if err != nil && (last || !os.IsTimeout(err)) {
				return
			}
		}
	}()
	return func() {
		_ = t.slave.Close()
		_ = t.master.SetReadDeadline(time.Now().Add(lastOutputWait))
		ended.Store(true)
		<-done
	}
}

// close hangs up on whatever still has the terminal.
func (t *terminal) close() {
	_ = t.master.Close()
	_ = t.slave.Close()
}
