package launch

import (
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/plan"
	"aid/launch/internal/repo"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Run launches a request and returns the command's exit status. It handles
// INT, TERM, HUP and QUIT for as long as it runs.
func Run(ctx context.Context, c Caller, req Request) (status int, err error) {
	signals := interrupt.Catch()
	defer signals.Release()

	// Resolve. Whatever can be refused is refused here, before anything is made.
	t, err := resolve(c, req)
	if err != nil {
		return 0, asError(err)
	}
	line, err := readLine(t, req)
	if err != nil {
		return 0, asError(err)
	}
	if req.Flags.DryRun {
		return 0, asError(signals.Run(ctx, func(ctx context.Context) error { return dryRun(ctx, t, line) }))
	}

	t = inPane(t, req)
	defer t.pane.leave()

	// Enter, and plan.
	t.resolver.Hop.ForResumable = t.flags.persistent() && !t.flags.Here
	t.resolver.Hop.ForShell = len(line.argv) == 0 && !t.flags.persistent()
	var in entered
	p, err := interrupt.Get(ctx, signals, func(ctx context.Context) (_ plan.Plan, err error) {
		if in, err = enter(ctx, t, line); err != nil {
			return plan.Plan{}, err
		}
		return makePlan(ctx, in, line)
	})
	defer in.leave()
	if err != nil {
		return 0, giveUp(ctx, in, signals, err)
	}

	// Run. If the worktree turns out not to be ready, make it and run again.
	status, err = executeOrInstall(ctx, in, line, p, signals)
	if in.checkout.Mistaken(err) {
		if err = signals.Run(ctx, in.ensureWorktree); err != nil {
			return 0, giveUp(ctx, in, signals, err)
		}
		p.Dirs, p.Enter = in.checkout.Dirs, ""
		status, err = executeOrInstall(ctx, in, line, p, signals)
	}
	t.pane.leave()
	if req.Flags.Rm {
		removeMade(ctx, in, signals, err)
	}
	return status, asError(err)
}

// giveUp ends a launch that has failed with err before its command. --rm takes away what it has made.
func giveUp(ctx context.Context, in entered, signals interrupt.Signals, err error) error {
	if in.flags.Rm && in.madeAnything() {
		removeMade(ctx, in, signals, nil)
	}
	return asError(err)
}

// entered is a target that is built and connected, and in which the copy for --here
// exists. The worktree for --branch may only be presumed to.
type entered struct {
	target
	workspace.Entry
	// checkout is the zero value without --branch and --here.
	checkout repo.Checkout
	// here is the caller's checkout, and arrival its copy. Both are zero without --here.
	here    *local.Repository
	arrival transfer.Arrival
}

// enter connects to the workspace, having made or started it and any copy.
// l is the launch that is to follow on this hop. Even after an error the result
// says what was made, and the caller must call its leave method.
func enter(ctx context.Context, t target, l line) (in entered, err error) {
	if t.flags.Here {
		if in.here, err = prepareHere(ctx, t); err != nil {
			return in, err
		}
	}
	in.Entry, err = workspace.Enter(ctx, t.ws, l.tty && !t.flags.Detach && !t.flags.Here)
	in.target = t.with(in.Workspace)
	switch {
	case err != nil:
	case t.flags.Here:
		in.checkout, in.arrival, err = enterCopy(ctx, in)
	case t.branch() != "" && len(t.flags.Carry) > 0:
		in.checkout, err = in.worktree(in.Hop).Enter(ctx)
	case t.branch() != "":
		in.checkout = in.worktree(in.Hop).Presume(ctx)
	}
	return in, err
}

// ensureWorktree finds or makes the worktree, if that was only presumed to be there.
func (in *entered) ensureWorktree(ctx context.Context) (err error) {
	if presumed := in.checkout; presumed.Enter != "" {
		defer presumed.Leave()
		in.checkout, err = in.worktree(in.Hop).Enter(ctx)
	}
	return err
}

func (in *entered) madeAnything() bool { return in.Made != workspace.MadeNothing || in.checkout.Made }

func (in *entered) leave() {
	in.checkout.Leave()
	in.Close()
}

// executeOrInstall runs a plan. If its agent is missing, it installs that and
// runs the plan again, or says how to.
func executeOrInstall(ctx context.Context, in entered, l line, p plan.Plan, signals interrupt.Signals) (int, error) {
	run := func(p plan.Plan) (int, error) { return execute(ctx, in, l, p, signals) }
	status, err := run(p)
	if agent := l.request.Agent; agent != nil && fault.StageOf(err) == sshhop.StageNotFound {
		if agent.Install {
			defer in.pane.board.Step("installing " + agent.Name)()
		}
		return plan.Installer{
			Agent: agent.Name, Line: agent.Installer, Allowed: agent.Install, Label: in.label(), Private: in.resolver.Hop.Private,
			Note: in.caller.UI.Note, Output: in.caller.Stderr, Signals: signals,
		}.Retry(ctx, in.Hop, p, err, run)
	}
	return status, err
}

// execute is the one place where a plan runs on the hop.
func execute(ctx context.Context, in entered, l line, p plan.Plan, signals interrupt.Signals) (int, error) {
	if in.flags.persistent() {
		return persist(ctx, in, l, p, signals)
	}
	cmd := p.Command()
	cmd.Signals = signals
	streams := sshhop.Streams{Stdin: in.caller.Stdin, Stdout: in.caller.Stdout, Stderr: in.caller.Stderr, Tap: in.pane.board.Tap()}
	if l.request.Agent != nil && in.branch() != "" && !in.flags.Here {
		in.sessions(in.Hop).NoteNeighbours(&cmd)
	}
	streams.Started = func() {
		in.resolver.MarkUsed(in.ws)
		in.pane.started(in.target)
	}
	return runWithDesktop(ctx, in, l, p, cmd, streams)
}
