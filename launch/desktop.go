package launch

import (
	"cmp"
	"context"
	"slices"

	"aid/launch/internal/desktop"
	"aid/launch/internal/plan"
	"aid/sshhop"
)

// desktopFeatures is what a launch offers of this machine. The flags have the last
// word. The config and the defaults are only for an agent that has a user.
func desktopFeatures(t target, agent *Agent) desktop.Features {
	c, flags, settings := t.caller, t.flags, t.ws.Info().Config
	if t.ws.Info().Local {
		return desktop.Features{} // it has all of that already
	}
	hasUser := flags.Detach || c.wantsPty(flags) && isTerminal(c.Stdin)
	choose := func(flag, key *bool, byDefault bool) bool {
		if agent == nil || !hasUser || flags.Batch {
			return valueOf(flag)
		}
		return *cmp.Or(flag, key, &byDefault)
	}
	return desktop.Features{
		Paste:   choose(flags.Paste, settings.Paste, true),
		Browser: choose(flags.Browser, settings.Browser, true),
		Ports:   choose(flags.Ports, settings.Ports, false),
	}
}

// toSetUp is the features for which p's command must be prepared. A BROWSER that the user has set stays.
func toSetUp(features desktop.Features, p plan.Plan) desktop.Features {
	features.Browser = features.Browser && !slices.Contains(p.Env.Set.Names(), "BROWSER")
	return features
}

func desktopOptions(t target, hop *sshhop.Hop, features desktop.Features) desktop.Options {
	c := t.caller
	opts := desktop.Options{Features: features, Machine: t.resolver.Machine, Private: t.resolver.Hop.Private, Hop: hop, Note: c.UI.Note}
	if c.wantsPty(t.flags) && isTerminal(c.Stdout) {
		opts.Screen, opts.Covered = c.Stdout, t.pane.board.Cover
	}
	return opts
}

// runWithDesktop runs a plain launch's command, and offers it this machine's desktop if it is to have any of that.
func runWithDesktop(ctx context.Context, in entered, l line, p plan.Plan, cmd sshhop.Command, streams sshhop.Streams) (int, error) {
	features := desktopFeatures(in.target, l.request.Agent)
	if features == (desktop.Features{}) {
		return runWithSetup(ctx, in, l, cmd, streams)
	}
	d, started := desktop.New(ctx, desktopOptions(in.target, in.Hop, features)), streams.Started
	cmd.Setup += d.Setup(toSetUp(features, p))
	streams.Input, streams.Output = d.Input, d.Output()
	streams.Started = func() {
		started()
		d.Serve()
	}
	status, err := runWithSetup(ctx, in, l, cmd, streams)
	// The guard of --rm would take what is left of the desktop there for a user of the workspace.
	if wait := d.Close(); in.flags.Rm {
		wait()
	}
	return status, err
}
