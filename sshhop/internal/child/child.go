// Package child runs the processes that carry a connection, and sees to it
// that none outlives this one.
package child

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
)

const (
	grace    = 500 * time.Millisecond // between TERM and KILL
	tailSize = 4096

	// guardScript ends a process or group once its stdin closes, as it does
	// however this process dies. Linux's Pdeathsig would reach only the leader.
	guardScript = `read -r _; kill -s TERM -- "$1" && sleep 1 && kill -s KILL -- "$1"`
)

// Spec describes a child.
type Spec struct {
	Argv, Env []string
	// Dir is used if it still exists.
	Dir string
	// A nil Stdin or Stdout is /dev/null.
	Stdin, Stdout *os.File
	// Terminal leaves the child on the caller's terminal, not in a session of its own.
	Terminal bool
}

// Process is a running child.
type Process struct {
	target int // for kill(2): the group, if there is one
	exited chan struct{}
	stop   func()

	mu      sync.Mutex
	stderr  []byte
	drained chan struct{}
}

// Start starts a child. The caller must Stop it, even if it has exited.
func Start(s Spec) (*Process, error) {
	if s.Terminal {
		// Ctrl-C on the shared terminal is for the remote command, not for its link.
		s.Argv = append([]string{"/bin/sh", "-c", `trap '' INT QUIT; exec "$@"`, "sh"}, s.Argv...)
	}
	cmd := &exec.Cmd{Path: s.Argv[0], Args: s.Argv, Env: append([]string{}, s.Env...), Dir: "/"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !s.Terminal}
	if _, err := os.Stat(s.Dir); err == nil {
		cmd.Dir = s.Dir
	}
	if s.Stdin != nil {
		cmd.Stdin = s.Stdin
	}
	if s.Stdout != nil {
		cmd.Stdout = s.Stdout
	}
	stderr, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	cmd.Stderr = childEnd
	if err := cmd.Start(); err != nil {
		_ = stderr.Close()
		return nil, err
	}

	p := &Process{target: -cmd.Process.Pid, exited: make(chan struct{}), drained: make(chan struct{})}
	if s.Terminal {
		p.target = cmd.Process.Pid
	}
	go p.collect(stderr, s.Terminal)
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	dismiss := guard(p.target)
	p.stop = sync.OnceFunc(func() {
		_ = syscall.Kill(p.target, syscall.SIGTERM)
		await(p.exited, grace)
		_ = syscall.Kill(p.target, syscall.SIGKILL)
		dismiss()
	})
	return p, nil
}

// guard is best effort: without it, a child still sees its stdin close.
func guard(target int) (dismiss func()) {
	cmd := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", guardScript, "dl-guard", strconv.Itoa(target)},
		Env: []string{"PATH=/usr/bin:/bin"}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

func (p *Process) collect(stderr *os.File, show bool) {
	defer close(p.drained)
	defer stderr.Close()
	buf := make([]byte, tailSize)
	for {
		n, err := stderr.Read(buf)
		if err != nil {
			return
		}
		if show {
			_, _ = os.Stderr.Write(buf[:n]) // it may hold a question
		}
		p.mu.Lock()
		p.stderr = append(p.stderr, buf[:n]...)
		p.stderr = p.stderr[max(0, len(p.stderr)-tailSize):]
		p.mu.Unlock()
	}
}

func await(c <-chan struct{}, limit time.Duration) {
	select {
	case <-c:
	case <-time.After(limit):
	}
}

// Exited is closed once the child has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop ends the child and its group.
func (p *Process) Stop() { p.stop() }

// LastWords stops the child and returns all that it has Said.
func (p *Process) LastWords() []string {
	await(p.exited, grace/5) // it may be on its way out, with more to say
	p.Stop()
	await(p.drained, grace)
	return p.Said()
}

// Said returns the last lines of the child's stderr, made printable.
func (p *Process) Said() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(p.stderr)) {
		if line = strings.TrimSpace(Printable(line)); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// SocketDir makes a private folder for a child's sockets: in runDir, unless that
// is unusable or leaves no room for the suffix that ssh adds while it binds.
func SocketDir(runDir string) (string, error) {
	if runDir != "" && len(runDir) <= 64 {
		if dir, err := os.MkdirTemp(runDir, "ssh"); err == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp("/tmp", "dl-ssh")
}

// Printable strips colours and control characters but newlines from text that
// came from a child or a server, so that it cannot drive the terminal.
func Printable(text string) string {
	escaped := false
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\x1b' || escaped:
			escaped = !unicode.IsLetter(r)
			return -1
		case r == '\t':
			return ' '
		case r != '\n' && unicode.IsControl(r):
			return -1
		}
		return r
	}, text)
}
