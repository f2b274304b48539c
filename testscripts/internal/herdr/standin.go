package herdr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"aid/testscripts/internal/procs"
)

const (
	standInPane = "w1:p1"
	// herdr looks at a pane this often, with an agent in it and without.
	agentTick, emptyTick = 300 * time.Millisecond, 500 * time.Millisecond
)

// standIn serves herdr's socket for one pane. A private tmux is the pane's terminal.
type standIn struct {
	command    Commander
	tmuxSocket string
	shell      int

	mu       sync.Mutex // guards the rest
	model    model
	watchers []net.Conn
	// lastRead is when the look began that the model last saw.
	lastRead time.Time
}

// StartStandIn starts a stand-in for herdr. dir is a private folder with a short path.
func StartStandIn(dir string, command Commander) (*Pane, error) {
	p := &Pane{Socket: filepath.Join(dir, "herdr.sock"), ID: standInPane}
	s := &standIn{command: command, tmuxSocket: filepath.Join(dir, "herdr.tmux"), model: model{read: "unknown"}}
	listener, err := net.Listen("unix", p.Socket)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	p.stop = func() error {
		cancel()
		running.Wait()
		_, err := s.tmux("kill-server")
		return errors.Join(err, listener.Close())
	}
	pid, err := s.tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "40", "-P", "-F", "#{pane_pid}",
		"env", "-u", "TMUX", "-u", "TMUX_PANE", "TERM=xterm-256color",
		"HERDR_ENV=1", "HERDR_PANE_ID="+p.ID, "HERDR_SOCKET_PATH="+p.Socket, "sh", "-i")
	if err == nil {
		s.shell, err = strconv.Atoi(strings.TrimSpace(pid))
	}
	if err == nil {
		go serveEach(listener, s.serve)
		running.Go(func() { s.observe(ctx) })
		err = p.watch()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func serveEach(listener net.Listener, serve func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go serve(conn)
	}
}

func (s *standIn) tmux(args ...string) (string, error) {
	out, err := s.command("tmux", append([]string{"-u", "-S", s.tmuxSocket}, args...)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("tmux: %w: %s", err, out)
	}
	return string(out), err
}

func (s *standIn) screen() (title, text string) {
	out, _ := s.tmux("display", "-p", "#{pane_title}", ";", "capture-pane", "-p") // a failure shows as the text
	title, text, _ = strings.Cut(out, "\n")
	return title, text
}

func (s *standIn) foreground() int {
	shell, _ := procs.Find(s.shell)
	return shell.Foreground
}

func (s *standIn) observe(ctx context.Context) {
	for tick := emptyTick; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
		r := s.read()
		if tick = emptyTick; r.agent != "" {
			tick = agentTick
		}
		s.mu.Lock()
		s.accept(r)
		s.announce()
		s.mu.Unlock()
	}
}

// reading is what one look at the pane has found.
type reading struct {
	begun              time.Time
	agent, title, text string
}

func (s *standIn) read() reading {
	r := reading{begun: time.Now(), agent: Detect(s.foreground())}
	if r.agent != "" {
		r.title, r.text = s.screen()
	}
	return r
}

// accept gives a reading to the model, unless that has a later one. s.mu is held.
func (s *standIn) accept(r reading) {
	if r.begun.After(s.lastRead) {
		s.lastRead = r.begun
		s.model.observe(time.Now(), r.agent, r.title, r.text)
	}
}

// announce sends the state to each subscriber, who looks for changes. s.mu is held.
func (s *standIn) announce() {
	for _, conn := range s.watchers {
		_ = json.NewEncoder(conn).Encode(event{s.model.info(time.Now())}) // it may have left
	}
}

func (s *standIn) serve(conn net.Conn) {
	var r request
	if json.NewDecoder(conn).Decode(&r) != nil {
		conn.Close()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a := answer{ID: r.ID, Result: new(Result)}
	if code := s.carryOut(r.Method, r.Params, a.Result); code != "" {
		a.Result, a.Error = nil, &RefusedError{code}
	}
	_ = json.NewEncoder(conn).Encode(a) // dl does not wait for its last answers
	if r.Method == "events.subscribe" {
		s.watchers = append(s.watchers, conn)
	} else {
		conn.Close()
	}
	s.announce()
}

// carryOut does what a request asks, or returns the code of its refusal.
func (s *standIn) carryOut(method string, with Params, result *Result) (refusal string) {
	m, now := &s.model, time.Now()
	info := m.info(now)
	switch {
	case method == "events.subscribe":
		return ""
	case strings.HasPrefix(method, "agent.") && (with.Target != standInPane || info.Agent == ""):
		return "agent_not_found"
	case strings.HasPrefix(method, "pane.") && with.PaneID != standInPane:
		return "pane_not_found"
	}
	switch method {
	case "pane.get":
		result.Pane = info
		result.Pane.Name = ""
	case "agent.get":
		result.Agent = info
		result.Agent.Label = ""
	case "pane.read":
		_, result.Read.Text = s.screen()
	case "pane.process_info":
		result.Processes.Foreground = s.foreground()
	case "pane.rename":
		m.name = with.Label
	case "agent.rename":
		m.agentName = with.Name
	case "pane.report_agent":
		m.setState(with)
	case "pane.clear_agent_authority":
		// herdr has the screen in memory. Here a look runs tmux, and falls behind on a busy machine.
		if now.Sub(s.lastRead) > 2*agentTick {
			s.accept(s.read())
		}
		m.clearState(with)
	case "pane.report_metadata":
		m.setLabel(now, with)
	case "pane.report_agent_session":
		if m.detected != with.Agent {
			return "resume_not_accepted"
		}
	case "agent.prompt":
		if info.Status == "blocked" {
			return "agent_blocked"
		}
		if refusal = s.typeIn(with.Text); refusal == "" {
			time.Sleep(agentTick) // herdr pauses too, or an agent would take the Enter for a part of a paste
			refusal = s.typeIn("\r")
		}
	case "pane.send_text":
		return s.typeIn(with.Text)
	default:
		return "invalid_request"
	}
	return refusal
}

func (s *standIn) typeIn(text string) (refusal string) {
	if _, err := s.tmux("send-keys", "-l", "--", text); err != nil {
		return err.Error()
	}
	return ""
}
