package tty

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"aid/sshhop/internal/stdio"
)

// Keys reads a terminal until it is closed. A plain read cannot be called off,
// and would take the first keys that are meant for whatever comes next.
type Keys struct {
	terminal *Terminal
	wake     *os.File // readable once closed
	waker    *os.File
	mu       sync.Mutex // held by a Read
	closed   bool
}

// Keys starts reading t.
func (t *Terminal) Keys() (*Keys, error) {
	wake, waker, err := os.Pipe()
	return &Keys{terminal: t, wake: wake, waker: waker}, err
}

func (k *Keys) Read(p []byte) (int, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed {
		return 0, stdio.ErrStopped
	}
	fd, wake := k.terminal.fd, int(k.wake.Fd())
	for {
		// select, since poll does not work on the terminals of macOS.
		var ready unix.FdSet
		ready.Set(fd)
		ready.Set(wake)
		_, err := unix.Select(max(fd, wake)+1, &ready, nil, nil, nil)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, err
		case ready.IsSet(wake):
			return 0, stdio.ErrStopped
		case k.terminal.inBackground():
			time.Sleep(50 * time.Millisecond) // these keys are another job's
			continue
		}
		n, err := unix.Read(fd, p)
		switch {
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN):
		case n > 0:
			return n, nil
		default:
			return 0, io.EOF
		}
	}
}

// Close calls off a Read that is under way, and waits for it.
func (k *Keys) Close() {
	_ = k.waker.Close()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	_ = k.wake.Close()
}
