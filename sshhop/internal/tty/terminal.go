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

// MuteWithQuit is like Raw, except that output is written as usual and that keys raise
// signals. quit is the key that raises SIGQUIT, or none if it is 0.
func (t *Terminal) MuteWithQuit(quit byte) {
	muted := t.found
	muted.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.IEXTEN
	muted.Lflag |= unix.NOFLSH // a signal must not take the end of a paste with it
	muted.Iflag &^= unix.ICRNL | unix.INLCR | unix.IGNCR | unix.IXON | unix.ISTRIP | unix.PARMRK
	muted.Cc[unix.VMIN], muted.Cc[unix.VTIME] = 1, 0
	muted.Cc[unix.VQUIT] = cmp.Or(quit, disabledKey)
	t.set(setModes, muted)
}

// AwaitRead waits up to limit for what has been typed to be read.
func (t *Terminal) AwaitRead(limit time.Duration) {
	for end := time.Now().Add(limit); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if n, err := unix.IoctlGetInt(t.fd, countUnread); n == 0 || err != nil {
			return
		}
	}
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
