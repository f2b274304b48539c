package sshhop

import (
	"context"
	"sync"
	"sync/atomic"

	"aid/sshhop/environ"
	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/shell"
)

// Hop is the way to one destination. It connects when a command needs it to,
// and again if the link has dropped since. It is safe for concurrent use: several
// commands may run at once, and forwards may start and end meanwhile.
type Hop struct {
	dest     Destination
	opts     Options
	route    *route.Route // nil for this machine
	own      *pool.Pool   // holds the connections unless a keeper does
	forwards forwardList
	advice   signWatcher
	// warned is set once the user has heard of a slow login.
	warned atomic.Bool
	// hooks are those of the latest command's login, for Script.
	hooks atomic.Pointer[shell.Hooks]

	mu            sync.Mutex     // protects the fields below
	keeper        *keeper.Client // nil unless the connection is shared
	proxyTerminal bool           // a proxy is given the terminal
	connected     bool           // some session has been opened
	mayDial       func(context.Context) error
	// next is the session that Connect opened, for the first command that asks for nextServes.
	next       *pool.Session
	nextServes pool.Request
	// link is the connection of the latest command.
	link pool.LinkID
	// lost is the last command whose link dropped under it.
	lost shell.Process
	// sink is that of the latest Reconnect, or nil.
	sink *inputSink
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
	h := &Hop{dest: dest, opts: opts, advice: signWatcher{signs: dest.Advice.Signs}}
	if err := h.addRequiredForwards(ctx); err != nil {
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
		DialLimit: dest.DialLimit, EphemeralHostKey: dest.EphemeralHostKey,
		Transport: opts.Transport, Batch: opts.Batch, Environ: opts.Environ, RunDir: opts.RunDir,
	})
	if err != nil {
		return nil, err
	}
	// Tries that never time out would pile up.
	h.dest.SerialDials = dest.SerialDials || h.route.Unbounded()
	interval, count := h.route.Alive()
	settings := pool.Options{AliveInterval: interval, AliveCount: int64(count)}
	h.own = pool.New(settings)
	h.own.KnockAt(h.route.Door())
	if opts.Share && opts.RunDir != "" && h.route.Shareable() {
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
	sh, err := h.session(ctx, pool.Request{FreshLogin: true})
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
	h.forwards.close()
	if h.advice.take() {
		h.opts.Warn(h.dest.Advice.Text)
	}
}

// Aliases lists the Host aliases of an ssh config, or of the user's own.
func Aliases(configFile string, environ []string) ([]string, error) {
	return route.Aliases(configFile, environ)
}
