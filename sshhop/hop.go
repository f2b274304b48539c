package sshhop

import (
	"context"
	"sync"

	"aid/sshhop/environ"
	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// Hop is the way to one destination. It connects when a command needs it to,
// and again if the link has dropped since. Run one command at a time on it.
type Hop struct {
	dest     Destination
	opts     Options
	route    *route.Route // nil for this machine
	forwards []transport.Forward
	own      *pool.Pool

	mu            sync.Mutex
	keeper        *keeper.Client // nil unless the connection is shared
	proxyTerminal bool
	connected     bool

	mayDial func(context.Context) error
	// next is the shell that Connect opened, which the next command may use.
	next       *pool.Session
	nextServes pool.Request
	// warned is set once the user has heard of a slow login.
	warned bool
	// lost is the last command whose link dropped under it.
	lost shell.Process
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
	h := &Hop{dest: dest, opts: opts}
	if err := h.parseForwards(); err != nil {
		return nil, err
	}
	if dest.Local {
		h.own = pool.New(pool.Options{NoLogin: true})
		return h, nil
	}

	var err error
	h.route, err = route.Resolve(ctx, route.Spec{
		Host: dest.Host, User: dest.User, Port: dest.Port, ConfigFile: dest.ConfigFile,
		Stdio: dest.Stdio, ForwardAgent: dest.ForwardAgent,
		Transport: opts.Transport, Batch: opts.Batch, Environ: opts.Environ, RunDir: opts.RunDir,
	})
	if err != nil {
		return nil, err
	}
	interval, count := h.route.Alive()
	settings := pool.Options{AliveInterval: interval, AliveCount: int64(count)}
	h.own = pool.New(settings)
	// Forwards belong to a whole connection, so a launch with any takes its own.
	if opts.Share && opts.RunDir != "" && h.route.Shareable() && len(h.forwards) == 0 {
		h.keeper = h.newKeeper(settings)
	}
	return h, nil
}

// Account is "user@hostname:port", the same for every spelling of one account.
func (h *Hop) Account() string {
	if h.route == nil {
		return "local"
	}
	return h.route.Account()
}

// Route describes the way to the destination, in one line.
func (h *Hop) Route() string {
	if h.route == nil {
		return "this machine"
	}
	return h.route.String()
}

// ConfigEnv returns what the ssh config's SendEnv and SetEnv would send.
func (h *Hop) ConfigEnv() []string {
	if h.route == nil {
		return nil
	}
	return h.route.Env(h.opts.Environ)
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
	sh, err := h.open(ctx, pool.Request{FreshLogin: true})
	if err != nil {
		return Login{}, err
	}
	defer sh.Close()
	return Login{Shell: sh.Login.Shell, Path: sh.Login.Path, Trouble: sh.Login.Trouble}, nil
}

// Close ends the forwards, and the connection unless it is shared.
func (h *Hop) Close() {
	h.keepNext(nil, pool.Request{})
	h.own.Close()
}

// Aliases lists the Host aliases of an ssh config, or of the user's own.
func Aliases(configFile string, environ []string) ([]string, error) {
	return route.Aliases(configFile, environ)
}
