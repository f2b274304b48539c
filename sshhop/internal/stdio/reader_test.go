package stdio

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	return keyboard, terminal
}

func TestStoppedReaderLeavesKeysForTheNext(t *testing.T) {
	keyboard, terminal := openTerminal(t)
	first, err := NewReader(terminal)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() {
		_, err := first.Read(make([]byte, 10))
		ended <- err
	}()
	first.Stop()
	_, _ = keyboard.WriteString("next\n\x04")
	if err := <-ended; !errors.Is(err, ErrStopped) {
		t.Errorf("the stopped read gave %v", err)
	}
	next, err := NewReader(terminal)
	if err != nil {
		t.Fatal(err)
	}
	defer next.Stop()
	if got, err := io.ReadAll(next); string(got) != "next\n" || err != nil {
		t.Errorf("the next reader got %q and %v", got, err)
	}
}

func TestHangUpIsTheEndOfInput(t *testing.T) {
	keyboard, terminal := openTerminal(t)
	r, err := NewReader(terminal)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Stop()
	_ = keyboard.Close()
	if _, err := r.Read(make([]byte, 10)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

// On Linux a terminal gets another kind of watch than on macOS.
func TestWatchesWaitForInputOrStop(t *testing.T) {
	for _, newWatch := range []func(*os.File) (watch, error){newWatch, newPollWatch} {
		keyboard, terminal := openTerminal(t)
		w, err := newWatch(terminal)
		if err != nil {
			t.Fatal(err)
		}
		for range 100 {
			go func() { _, _ = keyboard.WriteString("a\n") }()
			// Input that is left unread counts again.
			for range 2 {
				err := w.wait()
				if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(terminal.Fd()), Events: unix.POLLIN}}, 0); err != nil || ready == 0 {
					t.Fatalf("%T returned %v, with nothing to read", w, err)
				}
				_, _ = terminal.Read(make([]byte, 1))
			}
		}
		go w.stop()
		_ = w.wait()
	}
}

// Only macOS reaches awaitDevice, but select works alike everywhere.
func TestAwaitDevice(t *testing.T) {
	keyboard, terminal := openTerminal(t)
	fd := int32(terminal.Fd())
	if err := awaitDevice([]unix.PollFd{{Fd: fd, Events: unix.POLLOUT}}); err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = keyboard.WriteString("line\n") }()
	fds := []unix.PollFd{{Fd: fd, Events: unix.POLLIN}}
	if err := awaitDevice(fds); err != nil {
		t.Fatal(err)
	}
	if ready, _ := unix.Poll(fds, 0); ready != 1 {
		t.Error("it returned with nothing to read")
	}
}
