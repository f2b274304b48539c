package sshhop

import (
	"cmp"
	"context"
	"os"
	"strings"
	"syscall"

	"aid/sshhop/environ"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// Run runs cmd to its end, and returns its exit status: 128+n if signal n ended
// it. The end of ctx ends the command too. Any error is an *Error.
func (h *Hop) Run(ctx context.Context, cmd Command) (int, error) {
	return h.run(ctx, &cmd, false)
}

// Check does all that Run would, short of starting cmd, and returns the
// directory that it would start in.
func (h *Hop) Check(ctx context.Context, cmd Command) (dir string, err error) {
	var out strings.Builder
	cmd.TTY, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Started = false, nil, &out, nil, nil
	if status, err := h.run(ctx, &cmd, true); err != nil || status != 0 {
		return "", h.explain(cmp.Or(err, context.Canceled))
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// Script renders cmd for a plain sh that a command of this Hop has started, and
// that so has the login environment already. It holds every value of cmd, so
// deliver it through a pipe.
func (h *Hop) Script(cmd Command) string {
	launch := shell.Launch{Argv: cmd.Argv, LoginShell: true, Env: cmd.Env, Unset: cmd.Unset, Dirs: cmd.Dirs}
	return launch.Standalone()
}

func (h *Hop) run(ctx context.Context, cmd *Command, check bool) (int, error) {
	if err := validate(cmd); err != nil {
		return 0, err
	}
	r := &run{hop: h, cmd: cmd, check: check}
	if file, ok := cmd.Stdin.(*os.File); ok {
		r.terminal = tty.Of(file)
	}

	starting, caught := cancelOnSignal(ctx, cmd.Signals)
	a, err := r.start(starting)
	sig := caught()
	switch {
	case err == nil:
		return r.attend(ctx, a, sig)
	case sig != 0 && stageOf(err) != StageLost:
		return 128 + int(sig), nil
	default:
		return 0, err
	}
}

// run is one call of Run.
type run struct {
	hop      *Hop
	cmd      *Command
	check    bool
	terminal *tty.Terminal // behind Stdin, or nil
}

func validate(cmd *Command) error {
	for _, entry := range cmd.Env {
		if name, _, _ := strings.Cut(entry, "="); !environ.IsName(name) {
			return transport.Fail(StageConfig, "%q cannot be the name of a variable", name).
				WithHint("use letters, digits and _, with no digit first")
		}
	}
	for _, words := range [][]string{cmd.Argv, cmd.Env, cmd.Dirs} {
		for _, word := range words {
			if strings.ContainsRune(word, 0) {
				return transport.Fail(StageConfig, "an argument or a value holds a NUL byte").WithHint("send binary data through stdin")
			}
		}
	}
	return nil
}

// cancelOnSignal ends a context at the first signal. caught stops listening,
// and returns that signal or 0.
func cancelOnSignal(ctx context.Context, signals <-chan os.Signal) (_ context.Context, caught func() syscall.Signal) {
	ctx, cancel := context.WithCancel(ctx)
	got := make(chan syscall.Signal, 1)
	go func() {
		defer close(got)
		select {
		case sig := <-signals:
			got <- number(sig)
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, func() syscall.Signal {
		cancel()
		return <-got
	}
}

func number(sig os.Signal) syscall.Signal {
	if n, ok := sig.(syscall.Signal); ok {
		return n
	}
	return syscall.SIGTERM
}

func (r *run) request() pool.Request {
	return pool.Request{Pty: r.cmd.TTY, FreshLogin: r.cmd.FreshLogin, Watch: r.cmd.Resumable}
}

// launch is the command as a script for sh.
func (r *run) launch(sh *pool.Session, claim string) string {
	cmd := r.cmd
	l := shell.Launch{Argv: cmd.Argv, Base: sh.Login, Env: cmd.Env, Unset: cmd.Unset, Dirs: cmd.Dirs, Claim: claim, Check: r.check}
	if cmd.TTY {
		l.Stty = r.modes()
		// A TERM that was set on purpose is the user's own business.
		if term := environ.Get(cmd.Env, "TERM"); !r.hop.dest.Local && term == environ.Get(r.hop.opts.Environ, "TERM") {
			l.Term = term
		}
		if len(cmd.Argv) == 0 {
			l.LoginShell, l.Base = true, shell.Login{} // it reads those files itself
		}
	}
	return l.Script(sh.Nonce, cmd.TTY)
}
