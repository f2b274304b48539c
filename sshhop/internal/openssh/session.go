package openssh

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"aid/sshhop/internal/pulse"
	"aid/sshhop/internal/transport"
)

// session is one client of the master. The client hands its three streams to
// the master, and stays only to report the exit status.
type session struct {
	conn                  *conn
	stdin, stdout, stderr *os.File
	hangUp                func()

	finish func(status int, err error)
	done   chan struct{}
	status int
	err    error
}

func (c *conn) Open(_ context.Context, withPTY bool) (transport.Session, error) {
	return c.open(withPTY, transport.Line)
}

func (c *conn) OpenLogin(context.Context) (transport.Session, error) { return c.open(true) }

// open starts the command, or a login if there is none.
func (c *conn) open(withPTY bool, command ...string) (transport.Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, transport.ErrLost
	}
	s := &session{conn: c, done: make(chan struct{})}
	var once sync.Once
	s.finish = func(status int, err error) {
		once.Do(func() {
			s.status, s.err = status, err
			close(s.done)
		})
	}
	life, kill := context.WithCancel(context.Background())
	s.hangUp = func() {
		s.finish(0, transport.ErrLost)
		kill()
	}

	log := filepath.Join(c.dir, rand.Text()[:8]+".log")
	cmd := c.client(life, c.sessionFlags(withPTY, log), command...)
	if c.host.ForwardX11 {
		cmd.Env = append(cmd.Env, "DISPLAY="+c.display)
	}
	if err := s.start(cmd, withPTY); err != nil {
		s.release()
		return nil, transport.Fail(transport.StageNetwork, "cannot start ssh: %w", err).
			WithHint("check this machine's limits on processes, files and ptys")
	}
	if c.sessions == nil {
		c.sessions = map[*session]bool{}
	}
	c.sessions[s] = true
	go func() { s.finish(c.outcome(cmd, log)) }()
	return s, nil
}

func (c *conn) sessionFlags(withPTY bool, log string) []string {
	flags := []string{"-e", "none", "-E", log, "-T"}
	if withPTY {
		flags[len(flags)-1] = "-tt"
	}
	if c.host.ForwardAgent != "" {
		flags = append(flags, "-A")
	}
	if c.host.ForwardX11 {
		flags = append(flags, "-X")
	}
	return flags
}

func (s *session) start(cmd *exec.Cmd, withPTY bool) error {
	var stdin, stdout, stderr *os.File
	var errs [3]error
	if withPTY {
		s.stdin, stdin, errs[0] = openPTY()
	} else {
		stdin, s.stdin, errs[0] = os.Pipe()
	}
	s.stdout, stdout, errs[1] = os.Pipe()
	s.stderr, stderr, errs[2] = os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	defer stderr.Close()
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	if !withPTY { // with one, stderr has only ssh's "Shared connection closed"
		cmd.Stderr = stderr
	}
	return cmd.Start()
}

// openPTY makes the terminal whose modes and size ssh copies to the host.
func openPTY() (master, tty *os.File, err error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	modes, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios)
	if err != nil {
		return nil, tty, err
	}
	modes.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
	modes.Iflag &^= unix.IXON | unix.IXOFF | unix.ICRNL | unix.INLCR | unix.IGNCR | unix.ISTRIP
	err = errors.Join(unix.IoctlSetTermios(int(tty.Fd()), setTermios, modes), pty.Setsize(tty, &pty.Winsize{Rows: 24, Cols: 80}))
	if err != nil {
		return nil, tty, err
	}
	// Only on a non-blocking file does Close interrupt a Write.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, tty, err
	}
	err = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "pty"), tty, err
}

func (c *conn) outcome(cmd *exec.Cmd, log string) (int, error) {
	_ = cmd.Wait() // the state has it all
	said, _ := os.ReadFile(log)
	_ = os.Remove(log)
	// The status comes before the last output, so it stands only if the master outlived both.
	if _, err := c.control.check(); err != nil || !cmd.ProcessState.Exited() {
		return 0, transport.ErrLost
	}
	if bytes.Contains(said, []byte("Session open refused")) {
		return 0, transport.ErrFull
	}
	return cmd.ProcessState.ExitCode(), nil
}

func (s *session) Write(p []byte) (int, error) { return s.stdin.Write(p) }
func (s *session) CloseWrite() error           { return s.stdin.Close() }
func (s *session) Stdout() io.Reader           { return output{s.stdout, &s.conn.pulse} }
func (s *session) Stderr() io.Reader           { return output{s.stderr, &s.conn.pulse} }

// output counts as a sign of life, since a ping may be queued behind it.
type output struct {
	file  *os.File
	pulse *pulse.Pulse
}

func (o output) Read(p []byte) (int, error) {
	n, err := o.file.Read(p)
	if n > 0 {
		o.pulse.Beat()
	}
	if errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

// Resize signals the master, as its client would; the client may not be listening yet.
func (s *session) Resize(size transport.Size) error {
	raw, err := s.stdin.SyscallConn()
	if err != nil {
		return err
	}
	winsize := &unix.Winsize{Row: size.Rows, Col: size.Cols, Xpixel: size.Width, Ypixel: size.Height}
	if closed := raw.Control(func(fd uintptr) { err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, winsize) }); closed != nil {
		return closed
	}
	return errors.Join(err, syscall.Kill(s.conn.control.pid, syscall.SIGWINCH))
}

func (s *session) Wait() (int, error) {
	<-s.done
	return s.status, s.err
}

func (s *session) Close() error {
	s.release()
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	delete(s.conn.sessions, s)
	return nil
}

func (s *session) release() {
	s.hangUp()
	_, _, _ = s.stdin.Close(), s.stdout.Close(), s.stderr.Close()
}
