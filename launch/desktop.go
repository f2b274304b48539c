package launch

import (
	"cmp"
	"context"
	"slices"

	"aid/launch/internal/desktop"
	"aid/launch/internal/env"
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

// toSetUp is the features for which a command must be prepared. A BROWSER that the user has set stays.
func toSetUp(features desktop.Features, vars env.Environment) desktop.Features {
	features.Browser = features.Browser && !slices.Contains(vars.Set.Names(), "BROWSER")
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

// plainStreams shows a plain launch's command on the caller's streams, and offers it this machine's desktop if it
// is to have any of that. script prepares the command for it. The caller must call done once the command has ended.
func plainStreams(ctx context.Context, p planner) (_ sshhop.Streams, script plan.Script, done func()) {
	started := func() {
		p.resolver.MarkUsed(p.ws)
		p.pane.started(p.target)
	}
	streams := sshhop.Streams{Stdin: p.caller.Stdin, Stdout: p.caller.Stdout, Stderr: p.caller.Stderr, Tap: p.pane.board.Tap(), Started: started}
	features := desktopFeatures(p.target, p.line.request.Agent)
	if features == (desktop.Features{}) {
		return streams, script, func() {}
	}
	d := desktop.New(ctx, desktopOptions(p.target, p.Hop, features))
	streams.Input, streams.Output = d.Input, d.Output()
	streams.Started = func() {
		started()
		d.Serve()
	}
	return streams, plan.Script{Setup: d.Setup(toSetUp(features, p.env))}, func() {
		// The guard of --rm would take what is left of the desktop there for a user of the workspace.
		if wait := d.Close(); p.flags.Rm {
			wait()
		}
	}
}
