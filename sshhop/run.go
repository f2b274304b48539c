package sshhop

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"aid/sshhop/internal/shell"
)

// Run runs cmd to its end, and returns its exit status: 128+n if signal n ended
// it. The end of ctx ends the command too. Any error is an *Error.
//
// Run is [Hop.Start] and [Process.Wait] for a command in the foreground. With a
// pty it takes over the terminal behind Stdin and Stdout, and catches SIGWINCH.
// It always catches SIGPIPE.
func (h *Hop) Run(ctx context.Context, cmd Command, streams Streams) (int, error) {
	return h.run(ctx, &cmd, &streams, false)
}

// Check does all that Run would, short of starting cmd, and returns the
// directory that it would start in.
func (h *Hop) Check(ctx context.Context, cmd Command) (dir string, err error) {
	var out strings.Builder
	cmd.TTY = false
	if status, err := h.run(ctx, &cmd, &Streams{Stdout: &out}, true); err != nil || status != 0 {
		return "", h.conn.explain(cmp.Or(err, context.Canceled))
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// standalone is cmd as a launch for an sh that has the login environment already.
func (h *Hop) standalone(cmd *Command, hooks shell.Hooks) *shell.Launch {
	launch := &shell.Launch{
		Argv: cmd.Argv, LoginShell: true, Env: cmd.Env, Unset: cmd.Unset, Dirs: cmd.Dirs, Enter: cmd.Enter, Verify: cmd.Verify, Setup: cmd.Setup,
		Before: cmd.Before, LateLookup: cmd.LateLookup, Library: cmd.Library, SetupLibrary: cmd.SetupLibrary, Term: h.replaceableTerm(cmd),
	}
	// An interactive shell runs its own hooks.
	if len(cmd.Argv) > 0 {
		launch.Base.Hooks = hooks
	}
	return launch
}

func (h *Hop) run(ctx context.Context, cmd *Command, streams *Streams, check bool) (int, error) {
	foreground := newForeground(streams)
	r := &run{hop: h, cmd: cmd, streams: streams, check: check, stty: foreground.sttyFor(h)}
	m, err := r.start(ctx)
	if cancelled, ok := errors.AsType[signalledError](err); ok {
		return signalStatus(cancelled.sig), nil
	}
	if err != nil {
		return 0, err
	}
	defer m.discard()
	return foreground.follow(ctx, m)
}
