// Package stdio reads and writes files that are shared with other processes,
// as the standard streams are. Any of those processes can make such a file
// non-blocking at any time, as ssh does, and an os.File then fails with EAGAIN.
package stdio

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ErrStopped is the error of a read that was called off.
var ErrStopped = errors.New("reading was stopped")

// Reader reads a file until Stop. A plain read cannot be called off, and would
// take input that is meant for whoever reads the file next.
type Reader struct {
	file        *os.File
	wake, waker *os.File // wake becomes readable when waker is closed
	stopped     atomic.Bool
}

// NewReader returns a Reader of file. Call Stop to release it.
func NewReader(file *os.File) (*Reader, error) {
	wake, waker, err := os.Pipe()
	return &Reader{file: file, wake: wake, waker: waker}, err
}

func (r *Reader) Read(p []byte) (int, error) {
	for {
		var err error
		closed := withFd(r.wake, func(wake int32) {
			err = await(r.file, unix.POLLIN, unix.PollFd{Fd: wake, Events: unix.POLLIN})
		})
		if closed != nil || r.stopped.Load() {
			return 0, ErrStopped
		}
		if err != nil {
			return 0, err
		}
		switch n, err := r.file.Read(p); {
		case errors.Is(err, syscall.EAGAIN):
		case errors.Is(err, syscall.EBADF) && isNullDevice(r.file):
			return 0, io.EOF // nohup opens it for writing only, to say that there is no input
		default:
			return n, err
		}
	}
}

// Stop calls off a Read that is waiting for input, and all later ones.
func (r *Reader) Stop() {
	r.stopped.Store(true)
	_, _ = r.waker.Close(), r.wake.Close()
}

func isNullDevice(file *os.File) bool {
	info, err := file.Stat()
	null, nullErr := os.Stat(os.DevNull)
	return err == nil && nullErr == nil && os.SameFile(info, null)
}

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
		if written += n; !errors.Is(err, syscall.EAGAIN) {
			return written, err
		}
		if err := await(w.file, unix.POLLOUT); err != nil {
			return written, err
		}
	}
}

// await waits until file is ready for events, or one of the others is ready.
func await(file *os.File, events int16, others ...unix.PollFd) error {
	var err error
	closed := withFd(file, func(fd int32) {
		fds := append([]unix.PollFd{{Fd: fd, Events: events}}, others...)
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			_, err = unix.Poll(fds, -1)
		}
		if fds[0].Revents&unix.POLLNVAL != 0 {
			time.Sleep(time.Millisecond) // macOS cannot poll a device, so the caller just tries again
		}
	})
	return errors.Join(closed, err)
}

// withFd lends out a file's descriptor. Unlike File.Fd, it leaves the mode alone.
func withFd(file *os.File, use func(fd int32)) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { use(int32(fd)) })
}
