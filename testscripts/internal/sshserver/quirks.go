package sshserver

import (
	"io"
	"os/exec"
	"sync"
	"syscall"

	"aid/testscripts/internal/ptys"
)

// Quirks are the ways in which other servers differ from sshd.
type Quirks struct {
	// NoPtyModes ignores the modes that the client asks for, as Teleport does.
	NoPtyModes bool
	// NoControllingTerminal gives a command a pty that does not control it, as the
	// su -c of Tailscale SSH does. A login still gets a whole terminal.
	NoControllingTerminal bool
	// SharedGroup gives a command without a pty no process group of its own. All run
	// in the server's, whose leader here is a stand-in, since the real one is the
	// test. Like a server that was killed, it starts nothing once that leader is gone.
	SharedGroup bool
}

func (s *session) startOnTerminal() error {
	if s.login || !s.Quirks.NoControllingTerminal {
		return ptys.Start(s.cmd, s.tty)
	}
	// The terminal must control another session, as it does su's, or bash would take it.
	owner := exec.Command("sleep", "86400") //nolint:noctx // the hang-up ends it
	if err := ptys.Start(owner, s.tty); err != nil {
		return err
	}
	go owner.Wait() //nolint:errcheck // only reaps it
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = s.tty, s.tty, s.tty
	return s.cmd.Start()
}

func (s *session) startWithoutTerminal() error {
	if s.Quirks.SharedGroup {
		leader, err := s.group.leader()
		if err != nil {
			return err
		}
		s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
	}
	return s.cmd.Start()
}

// sharedGroup is a process group whose leader lives until close, or until a signal ends it.
type sharedGroup struct {
	mu    sync.Mutex
	pid   int
	input io.Closer
	ended chan struct{}
}

// leader returns the leader's pid, and starts it at the first call.
func (g *sharedGroup) leader() (pid int, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pid == 0 {
		cmd := exec.Command("/bin/sh", "-c", "read -r _") //nolint:noctx // close ends it
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if g.input, err = cmd.StdinPipe(); err != nil {
			return 0, err
		}
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		g.pid, g.ended = cmd.Process.Pid, make(chan struct{})
		go func() {
			_ = cmd.Wait() // any end is the same
			close(g.ended)
		}()
	}
	select {
	case <-g.ended:
		return 0, syscall.ESRCH
	default:
		return g.pid, nil
	}
}

func (g *sharedGroup) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pid != 0 {
		g.input.Close()
		<-g.ended
	}
}
