package launch

import (
	"cmp"
	"context"

	"aid/launch/internal/holder"
	"aid/launch/internal/interrupt"
)

// UntilSignal runs step until it ends, or INT, TERM, HUP or QUIT cancels it. The error for a signal has only an exit code.
func UntilSignal(ctx context.Context, step func(context.Context) error) error {
	signals := interrupt.Catch()
	defer signals.Release()
	return signals.Run(ctx, step)
}

// AttachArgs is the line that attaches to an update's session, with the flags that say how to connect.
// Unlike the line that dl ps prints, it never starts an agent in place of one that is gone.
func AttachArgs(c Caller, u Update, flags Flags) []string {
	s := u.Item
	words := []string{"dl", "attach", s.Workspace, s.Name}
	if s.Agent != "" && s.State == string(holder.Running) {
		words = []string{"aid", s.Workspace, "--name=" + s.Name, "--agent=" + s.Agent, "--attach-only", "--no-here"}
	}
	how := Flags{Transport: cmp.Or(flags.Transport, u.Route.Transport), NoShare: flags.NoShare}
	return append(append(words, how.Args()...), u.Route.ConfigFlag(c.machine())...)
}
