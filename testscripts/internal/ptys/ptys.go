// Package ptys opens and adjusts pseudo-terminals for the other fixtures.
package ptys

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Master is the outer end of a pty. Closing it interrupts a Read and hangs up.
type Master struct{ *os.File }

// Open returns both ends of a new pty.
func Open() (Master, *os.File, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return Master{}, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		tty.Close()
		return Master{}, nil, err
	}
	return Master{os.NewFile(uintptr(fd), "pty")}, tty, nil
}

// Start runs cmd as the leader of a new session that tty controls. Streams
// that cmd already has stay as they are.
func Start(cmd *exec.Cmd, tty *os.File) error {
	if cmd.Stdout == nil {
		cmd.Stdout = tty
	}
	if cmd.Stderr == nil {
		cmd.Stderr = tty
	}
	cmd.Stdin = tty
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setctty = true, true
	return cmd.Start()
}

// Resize sets the window size, which signals the foreground group.
func (m Master) Resize(size unix.Winsize) error {
	return m.control(func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size) })
}

// Modes returns the terminal's modes.
func (m Master) Modes() (modes *unix.Termios, err error) {
	err = m.control(func(fd int) error {
		modes, err = unix.IoctlGetTermios(fd, getModes)
		return err
	})
	return modes, err
}

// SetModes changes the terminal's modes.
func (m Master) SetModes(modes *unix.Termios) error {
	return m.control(func(fd int) error { return unix.IoctlSetTermios(fd, setModes, modes) })
}

// control avoids File.Fd, which would make the file blocking again.
func (m Master) control(f func(fd int) error) error {
	raw, err := m.SyscallConn()
	if err != nil {
		return err
	}
	var inner error
	err = raw.Control(func(fd uintptr) { inner = f(int(fd)) })
	return cmp.Or(err, inner)
}
