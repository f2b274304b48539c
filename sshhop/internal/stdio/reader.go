package stdio

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// ErrStopped is the error of a read that was called off.
var ErrStopped = errors.New("reading was stopped")

// Reader reads a file or a terminal until Stop. A plain read cannot be called off,
// and would take input that is meant for whoever reads the file next.
type Reader struct {
	file       *os.File
	isTerminal bool
	input      watch
	stopped    atomic.Bool
	reading    sync.Mutex // held by a Read
}

// NewReader returns a Reader of file. Call Stop to release it.
func NewReader(file *os.File) (*Reader, error) {
	input, err := newWatch(file)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, input: input}
	_ = withFd(file, func(fd int32) { r.isTerminal = term.IsTerminal(int(fd)) }) // Read reports a closed file
	return r, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	r.reading.Lock()
	defer r.reading.Unlock()
	for {
		switch err := r.input.wait(); {
		case r.stopped.Load():
			return 0, ErrStopped
		case err != nil:
			return 0, err
		case r.isTerminal && inBackground(r.file):
			time.Sleep(backgroundPause) // these keys are another job's
			continue
		}
		switch n, err := readOnce(r.file, p); {
		case errors.Is(err, syscall.EAGAIN), errors.Is(err, syscall.EINTR):
		case err != nil && r.isTerminal:
			return 0, io.EOF // it has hung up
		case errors.Is(err, syscall.EBADF) && isNullDevice(r.file):
			return 0, io.EOF // nohup opens it for writing only, to say that there is no input
		default:
			return n, err
		}
	}
}

// readOnce is File.Read, but returns EAGAIN. File.Read would wait in Go's poller, where
// Stop cannot reach it, and which on macOS misses the end of a named FIFO.
func readOnce(file *os.File, p []byte) (n int, err error) {
	if closed := withFd(file, func(fd int32) { n, err = unix.Read(int(fd), p) }); closed != nil {
		return 0, closed
	}
	switch {
	case err != nil:
		return 0, &os.PathError{Op: "read", Path: file.Name(), Err: err}
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return n, nil
}

// Stop calls off a Read that is waiting for input, and all later ones. On a
// terminal it waits for that Read, so that the caller can change the modes next.
// A read of any other file may hang, as on a dead network mount.
func (r *Reader) Stop() {
	r.stopped.Store(true)
	r.input.stop()
	if r.isTerminal {
		r.reading.Lock()
		defer r.reading.Unlock()
	}
}

// inBackground reports whether reading the terminal would stop this process.
func inBackground(terminal *os.File) (background bool) {
	_ = withFd(terminal, func(fd int32) { // Read reports a closed file
		group, err := unix.IoctlGetInt(int(fd), unix.TIOCGPGRP)
		background = err == nil && group > 0 && group != syscall.Getpgrp()
	})
	return background
}

func isNullDevice(file *os.File) bool {
	info, err := file.Stat()
	null, nullErr := os.Stat(os.DevNull)
	return err == nil && nullErr == nil && os.SameFile(info, null)
}
