// Package stdio reads and writes files that are shared with other processes,
// as the standard streams are. Any of those processes can make such a file
// non-blocking at any time, as ssh does, and an os.File then fails with EAGAIN.
package stdio

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// backgroundPause is how often a background job looks whether the terminal is its own again.
	backgroundPause = 50 * time.Millisecond
	// retryPause is how often a file is tried that neither poll nor select can wait for.
	retryPause = time.Millisecond
)

// Writer returns a writer that waits for room if to is a file, and otherwise to itself.
func Writer(to io.Writer) io.Writer {
	if file, ok := to.(*os.File); ok {
		return writer{file}
	}
	return to
}

type writer struct{ file *os.File }

func (w writer) Write(p []byte) (written int, err error) {
	for {
		n, err := w.file.Write(p[written:])
		switch written += n; {
		case errors.Is(err, syscall.ENOTCONN), errors.Is(err, syscall.EPROTOTYPE):
			// macOS may say so of a socket whose reader is just closing it. Node gives its children sockets.
			return written, &os.PathError{Op: "write", Path: w.file.Name(), Err: syscall.EPIPE}
		case !errors.Is(err, syscall.EAGAIN):
			return written, err
		}
		if err := await(w.file, unix.POLLOUT, 0); err != nil {
			return written, err
		}
	}
}

// await waits until file is ready for events, or one of the others is ready, for at most limit unless
// that is zero. It may return early, and the caller then tries again.
func await(file *os.File, events int16, limit time.Duration, others ...unix.PollFd) error {
	var err error
	closed := withFd(file, func(fd int32) {
		fds := append([]unix.PollFd{{Fd: fd, Events: events}}, others...)
		wait := awaitBySelect
		if slices.ContainsFunc(fds, func(fd unix.PollFd) bool { return fd.Fd >= unix.FD_SETSIZE }) {
			wait = awaitByPoll
		}
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = wait(fds, limit)
		}
	})
	return errors.Join(closed, err)
}

// awaitBySelect is preferred, since poll on macOS refuses /dev/tty and /dev/null, and misses the end of a named FIFO.
func awaitBySelect(fds []unix.PollFd, limit time.Duration) error {
	var readable, writable unix.FdSet
	highest := 0
	for _, fd := range fds {
		if highest = max(highest, int(fd.Fd)); fd.Events == unix.POLLIN {
			readable.Set(int(fd.Fd))
		} else {
			writable.Set(int(fd.Fd))
		}
	}
	var timeout *unix.Timeval
	if limit > 0 {
		timeout = new(unix.NsecToTimeval(limit.Nanoseconds()))
	}
	_, err := unix.Select(highest+1, &readable, &writable, nil, timeout)
	return err
}

// awaitByPoll is for descriptors that are too high for select.
func awaitByPoll(fds []unix.PollFd, limit time.Duration) error {
	_, err := unix.Poll(fds, cmp.Or(int(limit.Milliseconds()), -1))
	if fds[0].Revents&unix.POLLNVAL != 0 {
		time.Sleep(retryPause)
	}
	return err
}

// withFd lends out a file's descriptor. Unlike File.Fd, it leaves the mode alone.
func withFd(file *os.File, use func(fd int32)) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { use(int32(fd)) })
}
