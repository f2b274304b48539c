// Package pollfile has non-blocking files, ptys among them. Such a file has deadlines,
// and closing it calls off a read or a write.
package pollfile

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// New makes fd non-blocking, and returns it as a file.
func New(fd int, name string) *os.File {
	_ = unix.SetNonblock(fd, true) // fails only for a bad descriptor, as its first use then does
	return os.NewFile(uintptr(fd), name)
}

// WithFd lends out a file's descriptor. Unlike File.Fd, it leaves the file non-blocking.
func WithFd(file *os.File, use func(fd int) error) (err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	return errors.Join(raw.Control(func(fd uintptr) { err = use(int(fd)) }), err)
}

// OpenPty opens a pty whose master is non-blocking.
func OpenPty() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	// Only a file that was non-blocking when it was made has deadlines.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, errors.Join(err, slave.Close())
	}
	return New(fd, "terminal"), slave, nil
}

// Resize sets a pty's size.
func Resize(master *os.File, size *unix.Winsize) {
	_ = WithFd(master, func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, size) }) // cannot fail on a pty
}

// Modes returns a terminal's modes.
func Modes(terminal *os.File) (modes *unix.Termios, _ error) {
	err := WithFd(terminal, func(fd int) (err error) {
		modes, err = unix.IoctlGetTermios(fd, getModes)
		return err
	})
	return modes, err
}
