package sshhop

import (
	"context"
	"sync/atomic"

	"aid/sshhop/environ"
	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/tty"
)

// Hop is the way to one destination. It connects when a command needs it to,
// and again if the link has dropped since. It is safe for concurrent use: several
// commands may run at once, and forwards may start and end meanwhile.
type Hop struct {
	dest     Destination
	opts     Options
	conn     *connector
	forwards forwardSet
	advice   signWatcher
	// firstTerminal is the user's, with the modes that it had before any command of the hop.
	firstTerminal atomic.Pointer[tty.Terminal]
}

// Helper must come first in main. The keeper and ssh's askpass program are this
// same executable; in those roles Helper does the job and exits.
func Helper() {
	keeper.Main()
	route.Askpass()
}

// New resolves dest. It connects to nothing.
func New(ctx context.Context, dest Destination, opts Options) (*Hop, error) {
	for _, report := range []*func(string){&opts.Step, &opts.Warn} {
		if *report == nil {
			*report = func(string) {}
		}
	}
	required, err := requiredForwards(ctx, dest, opts)
	if err != nil {
		return nil, err
	}
	conn, err := newConnector(ctx, dest, opts)
	if err != nil {
		return nil, err
	}
	return &Hop{
		dest: dest, opts: opts, conn: conn,
		forwards: forwardSet{conn: conn, list: required}, advice: signWatcher{signs: dest.Advice.Signs},
	}, nil
}

// Account is "user@hostname:port", the same for every spelling of one account.
func (h *Hop) Account() string { return h.conn.account() }

// IsLocal reports whether commands run on this machine, with no connection.
func (h *Hop) IsLocal() bool { return h.dest.Local }

// Route describes the way to the destination, in one line.
func (h *Hop) Route() string {
	if h.dest.Local {
		return "this machine"
	}
	return h.conn.route.String()
}

// ConfigEnv returns what the ssh config's SendEnv and SetEnv would send.
func (h *Hop) ConfigEnv() []string {
	if h.dest.Local {
		return nil
	}
	return h.conn.route.Env(h.opts.Environ)
}

// Login is what an interactive login on the destination ends up with.
type Login struct {
	Shell, Path string
	// Trouble says why the shell's start-up files could not be read in full.
	Trouble string
}

// Login reads the login environment anew.
func (h *Hop) Login(ctx context.Context) (Login, error) {
	if h.dest.Local {
		return Login{Shell: environ.Get(h.opts.Environ, "SHELL"), Path: environ.Get(h.opts.Environ, "PATH")}, nil
	}
	sh, err := h.conn.session(ctx, pool.Request{FreshLogin: true})
	if err != nil {
		return Login{}, err
	}
	defer sh.Close()
	return Login{Shell: sh.Login.Shell, Path: sh.Login.Path, Trouble: sh.Login.Trouble}, nil
}

// Connect logs in now, which Run would otherwise do. Its session serves the
// next command if that agrees on having a pty.
func (h *Hop) Connect(ctx context.Context, pty bool) error {
	return h.conn.prepare(ctx, pool.Request{Pty: pty, Watch: h.opts.ForResumable, OwnLogin: pty && h.opts.ForShell}, h.conn.session)
}

// Reconnect tries until the destination answers again and the forwards are up,
// ready for a Resumable command with a pty. It gives up when waiting cannot
// help, as after a refused login. What is typed on keys meanwhile is dropped.
func (h *Hop) Reconnect(ctx context.Context, keys *Keyboard) error {
	return h.conn.reconnect(ctx, keys, func(ctx context.Context, req pool.Request) (*pool.Session, error) {
		h.forwards.stopStale()
		return h.open(ctx, req)
	})
}

// GuardDials has check approve each new connection from now on. An *Error that
// it returns is passed on as it is.
func (h *Hop) GuardDials(check func(context.Context) error) { h.conn.guardDials(check) }

// DisconnectOtherRights is Disconnect for the connections to the hop's account that have other Rights.
func (h *Hop) DisconnectOtherRights() (stillInUse int) { return h.conn.retireOtherRights() }

// open returns a new session, with every forward up.
func (h *Hop) open(ctx context.Context, req pool.Request) (*pool.Session, error) {
	sh, err := h.conn.session(ctx, req)
	if err != nil {
		return nil, err
	}
	return h.forwards.bringUp(ctx, req, sh)
}

// take is open for a command. It uses the session of Connect or Reconnect if that fits.
func (h *Hop) take(ctx context.Context, req pool.Request) (*pool.Session, error) {
	sh, err := h.conn.nextSession(ctx, req)
	if err != nil {
		return nil, err
	}
	if sh, err = h.forwards.bringUp(ctx, req, sh); err == nil {
		h.conn.reportLogin(sh)
	}
	return sh, err
}

func (h *Hop) name() string { return h.dest.name() }

// Close ends the forwards, and the connection unless it is shared.
func (h *Hop) Close() {
	h.conn.close()
	h.forwards.close()
	if h.advice.take() {
		h.opts.Warn(h.dest.Advice.Text)
	}
}

// Aliases lists the Host aliases of an ssh config, or of the user's own.
func Aliases(configFile string, environ []string) ([]string, error) {
	return route.Aliases(configFile, environ)
}
