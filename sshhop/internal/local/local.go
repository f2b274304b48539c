// Package local is the transport with no hop: it runs the fixed line on this
// machine, so that everything above it works here as it does on a host.
package local

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"aid/sshhop/internal/transport"
)

type conn struct {
	environ []string
	done    chan struct{}
	close   func()
}

// New returns a connection whose sessions start in environ.
func New(environ []string) transport.Conn {
	done := make(chan struct{})
	return &conn{environ: environ, done: done, close: sync.OnceFunc(func() { close(done) })}
}

func (c *conn) Ping(context.Context) error { return nil }
func (c *conn) Trusted() bool              { return true }
func (c *conn) Done() <-chan struct{}      { return c.done }

func (c *conn) Forward(context.Context, transport.Forward) (stop func(), err error) {
	return nil, errors.ErrUnsupported
}

func (c *conn) Close() error {
	c.close()
	return nil
}

func (c *conn) Open(_ context.Context, withPty bool) (transport.Session, error) {
	s := &session{cmd: exec.Command("/bin/sh", "-c", transport.Line)} //nolint:noctx // outlives the call
	s.cmd.Env = append([]string{}, c.environ...)                      // nil would mean our own
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: withPty}
	attach := s.attachPipes
	if withPty {
		attach = s.attachPty
	}
	theirs, err := attach()
	if err == nil {
		err = s.cmd.Start()
	}
	closeAll(theirs...)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

type session struct {
	cmd                   *exec.Cmd
	stdin, stdout, stderr *os.File
}

func (s *session) attachPipes() (theirs []*os.File, err error) {
	theirs = make([]*os.File, 3)
	var errs [3]error
	theirs[0], s.stdin, errs[0] = os.Pipe()
	s.stdout, theirs[1], errs[1] = os.Pipe()
	s.stderr, theirs[2], errs[2] = os.Pipe()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = theirs[0], theirs[1], theirs[2]
	return theirs, errors.Join(errs[:]...)
}

func (s *session) attachPty() (theirs []*os.File, err error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer master.Close()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = slave, slave, slave
	theirs = []*os.File{slave}
	if _, err := term.MakeRaw(int(slave.Fd())); err != nil {
		return theirs, err
	}
	// Only a file that does not block can be closed, and so hang up, under a read.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return theirs, err
	}
	err = unix.SetNonblock(fd, true)
	s.stdin = os.NewFile(uintptr(fd), "pty")
	s.stdout = s.stdin
	return theirs, errors.Join(err, s.Resize(transport.Size{Rows: 24, Cols: 80}))
}

func (s *session) Write(p []byte) (int, error) { return s.stdin.Write(p) }
func (s *session) CloseWrite() error           { return s.stdin.Close() }
func (s *session) Stdout() io.Reader           { return s.stdout }

func (s *session) Stderr() io.Reader {
	if s.stderr == nil {
		return strings.NewReader("")
	}
	return s.stderr
}

func (s *session) Resize(size transport.Size) error {
	raw, err := s.stdin.SyscallConn()
	if err != nil {
		return err
	}
	winsize := unix.Winsize{Row: size.Rows, Col: size.Cols, Xpixel: size.Width, Ypixel: size.Height}
	closed := raw.Control(func(fd uintptr) { err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &winsize) })
	return errors.Join(closed, err)
}

func (s *session) Wait() (int, error) {
	err := s.cmd.Wait()
	if s.cmd.ProcessState == nil {
		return 0, err
	}
	if status, ok := s.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return s.cmd.ProcessState.ExitCode(), nil
}

func (s *session) Close() error {
	closeAll(s.stdin, s.stdout, s.stderr)
	return nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // some are nil or closed already
	}
}
