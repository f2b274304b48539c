package stdio

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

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
	for _, newWatch := range []func(*os.File) (watch, error){newWatch, func(file *os.File) (watch, error) { return newPollWatch(file, 0) }} {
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

func TestBothWaysToWait(t *testing.T) {
	for name, wait := range map[string]func([]unix.PollFd, time.Duration) error{"select": awaitBySelect, "poll": awaitByPoll} {
		keyboard, terminal := openTerminal(t)
		fd := int32(terminal.Fd())
		await := func(when string, events int16, limit time.Duration) {
			if err := wait([]unix.PollFd{{Fd: fd, Events: events}}, limit); err != nil && !errors.Is(err, unix.EINTR) {
				t.Errorf("%s, %s: %v", name, when, err)
			}
		}
		await("with room", unix.POLLOUT, 0)
		await("in silence", unix.POLLIN, time.Millisecond)
		_, _ = keyboard.WriteString("key\n")
		await("with input", unix.POLLIN, 0)
	}
}

// openFIFO opens a new named FIFO that has no writer.
func openFIFO(t *testing.T) *os.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fifo")
	if err := unix.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	fifo := os.NewFile(uintptr(fd), path)
	t.Cleanup(func() { _ = fifo.Close() })
	return fifo
}

func TestNamedFIFOEnds(t *testing.T) {
	fifo := openFIFO(t)
	writer, err := os.OpenFile(fifo.Name(), os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = writer.WriteString("x")
	for _, want := range []string{"x", ""} { // the second reader comes after the end has been read
		r, err := NewReader(fifo)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(io.LimitReader(r, 1))
		_ = writer.Close()
		rest, restErr := io.ReadAll(r)
		r.Stop()
		if string(got)+string(rest) != want || err != nil || restErr != nil {
			t.Errorf("got %q, %v and %q, %v, want %q", got, err, rest, restErr, want)
		}
	}
}

// A FIFO that never had a writer is at its end for read, and silent for select, on Linux too.
func TestEndThatSelectMissesIsFound(t *testing.T) {
	fifo := openFIFO(t)
	input, err := newPollWatch(fifo, time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	r := &Reader{file: fifo, input: input}
	defer r.Stop()
	if _, err := r.Read(make([]byte, 10)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestSocketWithoutAPeerIsABrokenPipe(t *testing.T) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	socket := os.NewFile(uintptr(fd), "socket")
	defer socket.Close()
	if _, err := Writer(socket).Write([]byte("x")); !errors.Is(err, unix.EPIPE) {
		t.Errorf("got %v", err)
	}
}
