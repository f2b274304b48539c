package sshhop

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/local"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// connector manages a Hop's connections, and hands out sessions on them. It uses a
// keeper or a pool of its own, dials, puts a login's questions to the user, and
// reconnects. It knows nothing of commands, nor of which forwards should be up.
type connector struct {
	dest   Destination
	opts   Options
	route  *route.Route // nil for this machine
	own    *pool.Pool   // holds the connections unless a keeper does
	permit *agentPermit // nil unless the hop is Standing and forwards an ssh-agent
	// prepared is the session that was opened for the next command.
	prepared atomic.Pointer[preparedSession]
	// warned is set once the user has heard of a slow login.
	warned atomic.Bool
	// keyboard, if there is one, must stop reading for a question.
	keyboard atomic.Pointer[Keyboard]

	mu            sync.Mutex     // protects the fields below
	keeper        *keeper.Client // nil unless the connection is shared
	proxyTerminal bool           // a proxy is given the terminal
	connected     bool           // some session has been opened
	mayDial       func(context.Context) error
	// link is the connection of the latest command.
	link pool.LinkID
	// login is the environment of the latest session that was given one.
	login shell.Login
	// For a standing hop: the command of its LendAgent, or nil, and the connections that it has used.
	lending *Command
	links   []pool.LinkID
	// lost is the last command whose link dropped under it.
	lost shell.Process
}

// newConnector resolves dest. It connects to nothing.
func newConnector(ctx context.Context, dest Destination, opts Options) (*connector, error) {
	if dest.Local {
		return &connector{dest: dest, opts: opts, own: pool.New(pool.Options{NoLogin: true})}, nil
	}
	way, err := route.Resolve(ctx, route.Spec{
		Host: dest.Host, User: dest.User, Port: dest.Port, ConfigFile: dest.ConfigFile,
		Stdio: dest.Stdio, ForwardAgent: dest.ForwardAgent,
		DialLimit: dest.DialLimit, EphemeralHostKey: dest.EphemeralHostKey,
		Transport: opts.Transport, Batch: opts.Batch, Environ: opts.Environ, RunDir: opts.RunDir, StateDir: opts.StateDir,
	})
	if err != nil {
		return nil, err
	}
	interval, count := way.Alive()
	settings := pool.Options{AliveInterval: interval, AliveCount: int64(count)}
	c := &connector{dest: dest, opts: opts, route: way, own: pool.New(settings)}
	c.own.KnockAt(way.KnockTarget())
	if opts.Standing != nil && way.ForwardsAgent() {
		c.permit = opts.Standing.permitFor(c)
	}
	if opts.Share && opts.RunDir != "" && way.Shareable() {
		c.keeper = c.newKeeper(settings)
	}
	return c, nil
}

// close closes the connections, unless a keeper holds them.
func (c *connector) close() {
	c.dropPrepared()
	c.own.Close()
}

func (c *connector) account() string {
	if c.route == nil {
		return "local"
	}
	return c.route.Account()
}

// escapeChar is the ssh config's EscapeChar.
func (c *connector) escapeChar() rune {
	if c.route == nil {
		return '~'
	}
	if char, ok := c.route.Escape(); ok {
		return rune(char)
	}
	return tty.NoEscape
}

// session returns a waiting session, from the keeper if there can be one.
func (c *connector) session(ctx context.Context, req pool.Request) (*pool.Session, error) {
	for {
		sh, err := c.openOnce(ctx, req)
		if err == nil && !req.Control {
			c.lendAgain(sh.Link)
		}
		if err == nil || req.Control || ctx.Err() != nil || !c.fallBack(err) {
			return sh, c.explain(err)
		}
	}
}

func (c *connector) openOnce(ctx context.Context, req pool.Request) (*pool.Session, error) {
	ctx, done := c.showSlowLogin(ctx)
	defer done()
	var sh *pool.Session
	var err error
	req.Unproven = c.route != nil && !req.Control && !c.route.Proven()
	if client := c.shared(); client != nil {
		sh, err = c.openShared(ctx, client, req)
	} else {
		sh, err = c.own.Open(ctx, req, c.dial)
	}
	if req.Unproven && err == nil || c.route != nil && stageOf(err) == transport.StageShell {
		c.route.SetProven(err == nil)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.connected = c.connected || err == nil
	if err == nil && !req.Control && !req.OwnLogin {
		c.login = sh.Login
	}
	return sh, err
}

// fallBack changes the way of connecting, if another may get past err.
func (c *connector) fallBack(err error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case errors.Is(err, keeper.ErrUnavailable):
		c.opts.Step("not sharing the connection: " + err.Error())
	case stageOf(err) == StageProxy && len(c.dest.Stdio) == 0 && !c.connected && !c.proxyTerminal && c.canAsk() && tty.Present():
		c.opts.Step("trying the proxy again with the terminal, on which it may want to ask")
		c.proxyTerminal = true
	default:
		return false
	}
	c.keeper = nil
	return true
}

// dial makes a connection for the hop's own pool. asking is called before each question.
func (c *connector) dial(ctx context.Context, asking func()) (transport.Conn, error) {
	if c.dest.Local {
		return local.New(c.opts.Environ), nil
	}
	if err := c.checkDial(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	dialing := transport.Dialing{Environ: c.helperEnviron(), RunDir: c.opts.RunDir, Step: c.opts.Step, ProxyTerminal: c.proxyTerminal && c.canAsk()}
	c.mu.Unlock()
	dialing.Unreached = func(f transport.Forward) func(string) { return warnUnreached(c.dest, f, c.opts.Warn) }
	if dialing.ProxyTerminal && c.opts.Asking != nil {
		c.opts.Asking() // a line of progress would be drawn over the proxy's question
	}
	if c.canAsk() {
		dialing.Ask = transport.Asker(c.ask).After(asking)
	}
	return c.dialOwn(ctx, dialing)
}

// guardDials has check approve each new connection from now on.
func (c *connector) guardDials(check func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mayDial = check
}

func (c *connector) checkDial(ctx context.Context) error {
	c.mu.Lock()
	check := c.mayDial
	c.mu.Unlock()
	if check == nil {
		return nil
	}
	return check(ctx)
}

// helperEnviron is the environment of proxies, which may outlive this launch.
func (c *connector) helperEnviron() []string {
	return environ.Without(c.opts.Environ, c.opts.Private...)
}

// forwardOn starts f on a connection, in whichever process holds it.
func (c *connector) forwardOn(ctx context.Context, link pool.LinkID, f transport.Forward) (pool.Forward, error) {
	if client := c.shared(); client != nil {
		return client.Forward(ctx, link, f)
	}
	return c.own.Forward(ctx, link, f)
}

// controlWait bounds a control script. Ending a command that resists takes about 4 s.
const controlWait = 8 * time.Second

// control runs a short script next to a command. The system's ssh cannot send
// signals and sshd ignores root's, so this is how they travel. See RunScript for answer.
func (c *connector) control(ctx context.Context, script string, answer io.Writer) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, controlWait)
	defer cancel()
	// A server that closes a quiet command's session closes the spares at about the same time.
	for range pool.MaxSpares + 1 {
		sh, err := c.session(ctx, pool.Request{Control: true})
		if err != nil {
			return 0, err
		}
		if status, err := sh.RunScript(ctx, script, answer); err != nil || status != transport.NoStatus {
			return status, err
		}
	}
	return transport.NoStatus, nil
}

// explain puts a failure from before the command's start into words for the user.
func (c *connector) explain(err error) error {
	switch {
	case err == nil || stageOf(err) != "":
		return err
	case errors.Is(err, transport.ErrLost):
		return transport.Fail(StageNetwork, "lost the connection to %s before the command started", c.dest.name()).
			WithHint("check the network, and try again")
	default:
		return transport.Fail(transport.StageShell, "cannot start a session on %s: %w", c.dest.name(), err).
			WithHint("run it again with -v to see each step")
	}
}

func (c *connector) latestLink() pool.LinkID {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link
}

func (c *connector) setLatestLink(link pool.LinkID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.link = link
}

// noteLost records a command whose link dropped. The server process that ran it
// may still hold the addresses of remote forwards.
func (c *connector) noteLost(process shell.Process) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lost = process
}

func (c *connector) lastLost() shell.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lost
}

func stageOf(err error) Stage {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Stage
	}
	return ""
}
