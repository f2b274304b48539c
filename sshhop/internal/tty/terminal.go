// Package tty looks after the local terminal: its modes, its size, the keys
// typed on it, the questions asked on it, and the state it is left in.
package tty

import (
	"cmp"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"aid/sshhop/internal/transport"
)

// Terminal is a terminal, with the modes that it was found in.
type Terminal struct {
	fd    int
	found unix.Termios
}

// Of returns the terminal behind a file, or nil if there is none.
func Of(file *os.File) *Terminal {
	if file == nil {
		return nil
	}
	fd := int(file.Fd())
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return nil
	}
	return &Terminal{fd: fd, found: *modes}
}

// Raw passes every key on as it is. What was typed ahead stays queued.
func (t *Terminal) Raw() error {
	_, err := term.MakeRaw(t.fd)
	return err
}

// Restore brings back the modes that the terminal was found in.
func (t *Terminal) Restore() {
	t.set(setModes, t.found)
}

// Discard drops what has been typed and not read, and restores the modes.
func (t *Terminal) Discard() {
	t.set(flushAndSetModes, t.found)
}

// Mute hides what is typed. Ctrl-C keeps working.
func (t *Terminal) Mute() {
	muted := t.found
	muted.Lflag &^= unix.ECHO
	t.set(setModes, muted)
}

// MuteUnbuffered is Mute, and lets each key be read without waiting for the end of a line.
func (t *Terminal) MuteUnbuffered() {
	muted := t.found
	muted.Lflag &^= unix.ECHO | unix.ICANON
	muted.Cc[unix.VMIN], muted.Cc[unix.VTIME] = 1, 0
	t.set(setModes, muted)
}

// MuteWithQuit is Mute, with quit as the key that raises SIGQUIT, or none if it is 0.
// Enter is left as it is typed, for a command that reads it later.
func (t *Terminal) MuteWithQuit(quit byte) {
	muted := t.found
	muted.Lflag &^= unix.ECHO | unix.ECHONL
	muted.Iflag &^= unix.ICRNL
	muted.Cc[unix.VQUIT] = cmp.Or(quit, disabledKey)
	t.set(setModes, muted)
}

func (t *Terminal) set(request uint, modes unix.Termios) {
	_ = unix.IoctlSetTermios(t.fd, request, &modes) // fails only once the terminal is gone
}

// Size returns the terminal's size, which is zero if it has none.
func (t *Terminal) Size() transport.Size {
	size, err := unix.IoctlGetWinsize(t.fd, unix.TIOCGWINSZ)
	if err != nil {
		return transport.Size{}
	}
	return transport.Size{Rows: size.Row, Cols: size.Col, Width: size.Xpixel, Height: size.Ypixel}
}

// suspendWait is how long Suspend waits to be stopped. The kernel does not stop a
// job that no shell could resume.
const suspendWait = 200 * time.Millisecond

// Suspend stops this process's job as Ctrl-Z would, and returns when it goes on.
func Suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	_ = syscall.Kill(0, syscall.SIGTSTP) // cannot fail for one's own group
	select {
	case <-resumed:
	case <-time.After(suspendWait):
	}
}
