package launch

import (
	"context"
	"slices"

	"aid/launch/internal/env"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/place"
	"aid/launch/internal/plan"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
)

// Run launches a request and returns the command's exit status. It handles
// INT, TERM, HUP and QUIT for as long as it runs.
func Run(ctx context.Context, c Caller, req Request) (status int, err error) {
	signals := interrupt.Catch()
	defer signals.Release()

	// Resolve. Whatever can be refused is refused here, before anything is made.
	t, err := resolve(c, req, launchPurpose(req))
	if err != nil {
		return 0, asError(err)
	}
	line, err := interrupt.Get(ctx, signals, func(ctx context.Context) (line, error) { return readLine(ctx, t, req) })
	if err != nil {
		return 0, asError(err)
	}
	if req.Flags.DryRun {
		return 0, asError(signals.Run(ctx, func(ctx context.Context) error { return dryRun(ctx, t, line) }))
	}

	t.pane.Follow(t.paneLabels(), c.wantsPty(req.Flags))
	defer t.pane.Leave()

	// Enter the workspace and the place in it, and gather what the plan is made from.
	var in entered
	p, err := interrupt.Get(ctx, signals, func(ctx context.Context) (_ planner, err error) {
		if in, err = enter(ctx, t, line.tty && !t.flags.Detach); err != nil {
			return planner{}, err
		}
		return newPlanner(ctx, in, line)
	})
	defer in.leave()
	if err != nil {
		if t.flags.Rm && in.madeAnything() {
			removeMade(ctx, in, signals, false)
		}
		return 0, asError(err)
	}

	// Start the command, and follow it to its end.
	var mayStillRun bool
	if t.flags.Persistent() {
		status, err = runInSession(ctx, p, signals)
	} else {
		status, mayStillRun, err = runPlain(ctx, p, signals)
	}
	t.pane.Leave()
	if t.flags.Rm {
		in.grantedNoTrust = p.trust == nil
		removeMade(ctx, in, signals, mayStillRun)
	}
	return status, asError(err)
}

func launchPurpose(req Request) purpose {
	_, argv := env.SplitCommand(req.Argv)
	persistent := req.Flags.Persistent()
	return purpose{shown: !req.Flags.DryRun, resumable: persistent && !placeSpec(req.Flags).SendsFirst(), shell: !persistent && len(argv) == 0}
}

// entered is a target that is built and connected, with the place in it.
type entered struct {
	target
	workspace.Entry
	place place.Place
	// at is nil if the place was not reached.
	at *place.Entry
}

// enter connects to the workspace, having made or started it, and enters the place. pty says whether the
// launch will want one. Even after an error the result says what was made, and the caller must call its leave method.
func enter(ctx context.Context, t target, pty bool) (in entered, err error) {
	in.target = t
	if in.place, err = t.spec().Find(ctx); err != nil {
		return in, err
	}
	// A build takes long, so it is not begun for a launch that would then be refused.
	if workspace.CheckExists(t.ws) != nil {
		if err := in.place.Check(ctx, t.ws); err != nil {
			return in, err
		}
	}
	in.Entry, err = workspace.Enter(ctx, t.ws, pty && !t.spec().SendsFirst())
	if in.target = t.with(in.Workspace); err == nil && in.returnsByName(ctx) {
		in.flags.Here = false
		in.place, err = in.spec().Find(ctx)
	}
	if err == nil {
		in.at, err = in.place.Enter(ctx, in.site(in.Hop))
	}
	if _, isMade := in.place.(place.Removable); isMade && err == nil {
		in.remember(ctx, in.Hop, in.at.CopyOf)
	}
	return in, err
}

// returnsByName reports whether a line that has --here only from the config names a session that runs, wherever that is.
func (in *entered) returnsByName(ctx context.Context) bool {
	if !in.hereByConfig || in.flags.Name == nil || in.flags.Branch != nil {
		return false
	}
	running, _ := in.sessions(in.Hop).Running(ctx) // the launch lists them again, and reports a failure
	return slices.ContainsFunc(running, func(s session.Session) bool { return s.Name == *in.flags.Name })
}

func (in *entered) madeAnything() bool {
	return in.Made != workspace.MadeNothing || in.at != nil && in.at.Made
}

func (in *entered) leave() {
	in.at.Leave()
	in.Close()
}

// runPlain runs a command that is in no session, on the caller's streams. mayStillRun means that its end was not seen.
func runPlain(ctx context.Context, p planner, signals interrupt.Signals) (status int, mayStillRun bool, err error) {
	if err := p.at.OutOfDate; err != nil {
		return 0, false, err
	}
	streams, desktop, closeDesktop := plainStreams(ctx, p)
	defer closeDesktop()
	scripts := []plan.Script{desktop}
	var answer func(string)
	if p.line.request.Agent != nil && p.at.MayHaveAgents {
		list, note := p.sessions(p.Hop).NoteNeighbours()
		scripts, answer = append(scripts, list), note
	}
	streams.Signals = signals
	err = plan.Start(ctx, signals, func() plan.Plan { return p.plan(nil, scripts...) }, func(current plan.Plan) (err error) {
		status, err = current.Run(ctx, p.Hop, streams, answer)
		mayStillRun = endUnseen(err)
		return err
	})
	return status, mayStillRun, err
}
