package sshhop

import (
	"context"
	"errors"
	"strings"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/local"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
	"aid/sshhop/terminal"
)

// open returns a session for a command, with every forward up.
func (h *Hop) open(ctx context.Context, req pool.Request) (*pool.Session, error) {
	sh, err := h.session(ctx, req)
	if err != nil {
		return nil, err
	}
	return h.withForwards(ctx, req, sh)
}

// session returns a waiting session, from the keeper if there can be one.
func (h *Hop) session(ctx context.Context, req pool.Request) (*pool.Session, error) {
	for {
		sh, err := h.openOnce(ctx, req)
		if err == nil || req.Control || ctx.Err() != nil || !h.fallBack(err) {
			return sh, h.explain(err)
		}
	}
}

func (h *Hop) openOnce(ctx context.Context, req pool.Request) (*pool.Session, error) {
	ctx, done := h.showSlowLogin(ctx)
	defer done()
	var sh *pool.Session
	var err error
	if client := h.shared(); client != nil {
		sh, err = client.Open(ctx, req)
	} else {
		sh, err = h.own.Open(ctx, req, h.dial)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.connected = h.connected || err == nil
	return sh, err
}

// fallBack changes the way of connecting, if another may get past err.
func (h *Hop) fallBack(err error) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case errors.Is(err, keeper.ErrUnavailable):
		h.opts.Step("not sharing the connection: " + err.Error())
	case stageOf(err) == StageProxy && len(h.dest.Stdio) == 0 && !h.connected && !h.proxyTerminal && h.canAsk() && tty.Present():
		h.opts.Step("trying the proxy again with the terminal, on which it may want to ask")
		h.proxyTerminal = true
	default:
		return false
	}
	h.keeper = nil
	return true
}

func (h *Hop) dial(ctx context.Context, asking func()) (transport.Conn, error) {
	if h.dest.Local {
		return local.New(h.opts.Environ), nil
	}
	if err := h.checkDial(ctx); err != nil {
		return nil, err
	}
	h.mu.Lock()
	dialing := transport.Dialing{Environ: h.helperEnviron(), RunDir: h.opts.RunDir, Step: h.opts.Step, ProxyTerminal: h.proxyTerminal}
	h.mu.Unlock()
	if dialing.ProxyTerminal && h.opts.Asking != nil {
		h.opts.Asking() // a line of progress would be drawn over the proxy's question
	}
	if h.canAsk() {
		dialing.Ask = transport.Asker(h.ask).After(asking)
	}
	return h.route.Dial(ctx, dialing)
}

// helperEnviron is the environment of proxies, which may outlive this launch.
func (h *Hop) helperEnviron() []string { return environ.Without(h.opts.Environ, h.opts.Private...) }

func (h *Hop) canAsk() bool { return !h.opts.Batch && !h.opts.NoPrompt }

func (h *Hop) ask(ctx context.Context, q transport.Question) (string, error) {
	switch quiet := isQuiet(ctx); {
	case q.Kind == transport.Notice && quiet:
		return "", nil
	case q.Kind == transport.Notice:
		h.opts.Warn(strings.TrimSpace(terminal.Text(q.Text)))
		return "", nil
	case quiet:
		return "", transport.Fail(StageLogin, "%s wants another login, and the terminal is in use", h.name()).WithHint("raise MaxSessions there")
	}
	if h.opts.Asking != nil {
		h.opts.Asking()
	}
	defer h.holdInput()()
	if h.opts.Question != nil {
		defer h.opts.Question()()
	}
	return tty.Ask(ctx, q)
}

// controlWait bounds a control script. Ending a command that resists takes about 4 s.
const controlWait = 8 * time.Second

// control runs a short script next to a command. The system's ssh cannot send
// signals and sshd ignores root's, so this is how they travel.
func (h *Hop) control(ctx context.Context, script string) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, controlWait)
	defer cancel()
	sh, err := h.session(ctx, pool.Request{Control: true})
	if err != nil {
		return 0, err
	}
	return sh.RunScript(ctx, script)
}

// explain puts a failure from before the command's start into words for the user.
func (h *Hop) explain(err error) error {
	switch {
	case err == nil || stageOf(err) != "":
		return err
	case errors.Is(err, transport.ErrLost):
		return transport.Fail(StageNetwork, "lost the connection to %s before the command started", h.name()).
			WithHint("check the network, and try again")
	default:
		return transport.Fail(transport.StageShell, "cannot start a session on %s: %w", h.name(), err).
			WithHint("run it again with -v to see each step")
	}
}

func (h *Hop) latestLink() pool.LinkID {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.link
}

func (h *Hop) setLatestLink(link pool.LinkID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.link = link
}

func (h *Hop) name() string {
	if h.dest.Local {
		return "this machine"
	}
	return h.dest.Host
}

func stageOf(err error) Stage {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Stage
	}
	return ""
}
