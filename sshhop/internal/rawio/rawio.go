// Package rawio moves small pieces of a stream without waking a second thread.
//
// In a Go process that was idle, an ordinary system call first wakes the runtime's monitor
// thread, in case the call blocks. That is a third of what a keeper spends on a keystroke.
// A call on a non-blocking descriptor cannot block, so the runtime need not be told of it.
package rawio

import (
	"io"
	"runtime"
	"syscall"
	"unsafe"
)

// bulk is the size from which a write is an ordinary one. A flood does need
// the monitor, which takes the processor from a goroutine that never waits.
const bulk = 2 << 10

// File is a pipe or a socket, in non-blocking mode.
type File interface {
	io.ReadWriter
	syscall.Conn
}

// Wrap returns a stream that reads and writes file, and heeds its deadlines and its Close.
func Wrap(file File) io.ReadWriter {
	conn, err := file.SyscallConn()
	if err != nil || runtime.GOOS != "linux" { // macOS takes system calls only through its C library
		return file
	}
	return stream{file, conn}
}

type stream struct {
	file File
	conn syscall.RawConn
}

func (s stream) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := transfer(s.conn.Read, syscall.SYS_READ, p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (s stream) Write(p []byte) (written int, err error) {
	if len(p) >= bulk {
		return s.file.Write(p)
	}
	for written < len(p) && err == nil {
		var n int
		n, err = transfer(s.conn.Write, syscall.SYS_WRITE, p[written:])
		written += n
	}
	return written, err
}

// transfer makes one read or write. retry is the RawConn's method that waits for its turn.
func transfer(retry func(func(fd uintptr) (done bool)) error, call uintptr, p []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := retry(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p))) //nolint:gosec // as syscall.Read does
		}
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	default:
		return int(n), nil
	}
}
