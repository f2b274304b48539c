// Package carrier runs the processes that carry a connection, which are proxies
// and the system's ssh, and keeps the end of their stderr to explain a failure.
package carrier

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"aid/sshhop/child"
	"aid/sshhop/terminal"
)

const (
	// tailSize is how much of a carrier's stderr is kept.
	tailSize = 4096
	// exitWait is how long a carrier that has failed gets to exit by itself, and
	// drainWait how long its stderr then gets to end.
	exitWait, drainWait = 100 * time.Millisecond, 500 * time.Millisecond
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
	// Heard is given each piece of its stderr, and must not block. It may be nil.
	Heard func(text string)
}

// Process is a running child.
type Process struct {
	*child.Process

	mu      sync.Mutex // protects stderr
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
	process, err := child.Start(cmd, !s.Terminal)
	if err != nil {
		_ = stderr.Close()
		return nil, err
	}

	p := &Process{Process: process, drained: make(chan struct{})}
	go p.collect(stderr, s)
	return p, nil
}

func (p *Process) collect(stderr *os.File, s Spec) {
	defer close(p.drained)
	defer stderr.Close()
	buf := make([]byte, tailSize)
	for {
		n, err := stderr.Read(buf)
		if err != nil {
			return
		}
		if s.Heard != nil {
			s.Heard(string(buf[:n]))
		}
		if s.Terminal {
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

// LastWords stops the child and returns all that it has Said.
func (p *Process) LastWords() []string {
	await(p.Exited(), exitWait) // it may be on its way out, with more to say
	p.Stop()
	await(p.drained, drainWait)
	return p.Said()
}

// Said returns the last lines of the child's stderr, made printable.
func (p *Process) Said() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(p.stderr)) {
		if line = strings.TrimSpace(terminal.Text(line)); line != "" {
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
