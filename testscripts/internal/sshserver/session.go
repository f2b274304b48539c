package sshserver

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"aid/testscripts/internal/ptys"
)

type session struct {
	*connection
	channel ssh.Channel
	env     []string
	master  ptys.Master
	tty     *os.File
	cmd     *exec.Cmd
	login   bool // the client asked for a shell, not for a command
	eof     atomic.Bool
	files   []io.Closer // closed when the client leaves
	running sync.WaitGroup
}

// serveSession returns once the channel is closed and the command has ended:
// until both, sshd counts the session against its limit.
func (c *connection) serveSession(request ssh.NewChannel) {
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	counted := &countedChannel{Channel: channel, server: c.Server}
	defer c.inUse.Delete(counted)
	s := &session{connection: c, channel: counted}
	for request := range requests {
		run, ok := s.handle(request)
		_ = request.Reply(ok, nil) // the client may have gone
		if run != nil {
			s.running.Go(run)
		}
	}
	for _, file := range s.files {
		file.Close()
	}
	s.running.Wait()
}

// handle returns the work, if any, that must follow the reply.
func (s *session) handle(request *ssh.Request) (run func(), ok bool) {
	switch request.Type {
	case "pty-req":
		return nil, s.tty == nil && s.openPty(request.Payload) == nil
	case "window-change":
		var size windowSize
		return nil, s.tty != nil && !s.eof.Load() &&
			ssh.Unmarshal(request.Payload, &size) == nil && s.master.Resize(size.winsize()) == nil
	case "auth-agent-req@openssh.com":
		return nil, s.forwardAgent()
	case "shell":
		s.login = true
		run = s.start("-" + filepath.Base(s.Shell))
	case "exec":
		var payload struct{ Command string }
		if ssh.Unmarshal(request.Payload, &payload) == nil {
			run = s.start(filepath.Base(s.Shell), "-c", payload.Command)
		}
	}
	return run, run != nil
}

// start starts the shell, and returns what sees it to its end, or nil.
func (s *session) start(argv ...string) func() {
	if s.cmd != nil {
		return nil
	}
	// Debian's bash reads ~/.bashrc for a command only if SSH_CLIENT is set.
	env := slices.Concat([]string{
		"SHELL=" + s.Shell, "SSH_CLIENT=127.0.0.1 1 22", "SSH_CONNECTION=127.0.0.1 1 127.0.0.1 22",
	}, s.Env, s.env)
	s.mu.Lock()
	if s.agentDir != "" {
		env = append(env, "SSH_AUTH_SOCK="+filepath.Join(s.agentDir, "agent"))
	}
	s.mu.Unlock()
	path := s.Shell
	if s.Wrapper != nil {
		path, argv = s.Wrapper[0], slices.Concat(s.Wrapper, []string{s.Shell}, argv)
	}
	s.cmd = &exec.Cmd{Path: path, Args: argv, Dir: s.Dir, Env: env, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if s.tty != nil {
		return s.startInPty()
	}
	return s.startWithPipes()
}

func (s *session) startWithPipes() func() {
	var ours, theirs [3]*os.File
	for i := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			return nil
		}
		ours[i], theirs[i] = r, w
		if i == 0 {
			ours[i], theirs[i] = w, r
		}
		s.files = append(s.files, ours[i])
		defer theirs[i].Close()
	}
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = theirs[0], theirs[1], theirs[2]
	if s.startWithoutTerminal() != nil {
		return nil
	}
	return func() {
		go func() {
			pass(ours[0], s.channel)
			ours[0].Close()
			pass(io.Discard, s.channel)
		}()
		var output sync.WaitGroup
		output.Go(func() { pass(s.channel, ours[1]) })
		output.Go(func() { pass(s.channel.Stderr(), ours[2]) })
		_ = s.cmd.Wait() // reportExit has the status
		s.reportExit()
		ours[0].Close()
		output.Wait()
		s.finish()
	}
}

// pass copies until either end leaves, which is no error here.
func pass(to io.Writer, from io.Reader) { _, _ = io.Copy(to, from) }

func (s *session) reportExit() {
	status := s.cmd.ProcessState.Sys().(syscall.WaitStatus)
	kind, payload := "exit-status", ssh.Marshal(struct{ Status uint32 }{uint32(status.ExitStatus()) & 0xff})
	if status.Signaled() && !s.Devpod {
		name := strings.TrimPrefix(unix.SignalName(status.Signal()), "SIG")
		if !slices.Contains(strings.Fields("ABRT ALRM FPE HUP ILL INT KILL PIPE QUIT SEGV TERM USR1 USR2"), name) {
			name = "SIG@openssh.com"
		}
		kind, payload = "exit-signal", ssh.Marshal(struct {
			Signal            string
			Core              bool
			Message, Language string
		}{Signal: name})
	}
	_, _ = s.channel.SendRequest(kind, false, payload) // the client may have gone
}

func (s *session) finish() {
	_ = s.channel.CloseWrite()
	s.channel.Close()
}
