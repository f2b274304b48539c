package launch

import (
	"context"
	"path"

	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/plan"
	"aid/launch/internal/repo"
	"aid/launch/internal/repo/git"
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
	t.resolver.Hop.ForShell = len(line.argv) == 0
	var in entered
	p, err := interrupt.Get(ctx, signals, func(ctx context.Context) (_ plan.Plan, err error) {
		if in, err = enter(ctx, t, line); err != nil {
			return plan.Plan{}, err
		}
		return makePlan(ctx, in, line)
	})
	defer in.leave()
	if err != nil {
		if req.Flags.Rm && in.madeAnything() {
			removeMade(ctx, in, signals, nil)
		}
		return 0, asError(err)
	}

	// Run.
	status, err = executeOrInstall(ctx, in, line, p, signals)
	t.pane.leave()
	if req.Flags.Rm {
		removeMade(ctx, in, signals, err)
	}
	return status, asError(err)
}

// entered is a target that is built and connected, and in which the worktree for
// --branch or the copy for --here exists.
type entered struct {
	target
	workspace.Entry
	// checkout is the zero value without --branch and --here.
	checkout repo.Checkout
	// here is the caller's checkout, and arrival its copy. Both are zero without --here.
	here    *local.Repository
	arrival transfer.Arrival
}

// enter connects to the workspace, having made or started it and the worktree or copy.
// l is the launch that is to follow on this hop. Even after an error the result
// says what was made, and the caller must call its leave method.
func enter(ctx context.Context, t target, l line) (in entered, err error) {
	if t.flags.Here {
		if in.here, err = prepareHere(ctx, t); err != nil {
			return in, err
		}
	}
	in.Entry, err = workspace.Enter(ctx, t.ws, l.tty && !t.flags.persistent() && t.branch() == "" && !t.flags.Here)
	in.target = t.with(in.Workspace)
	switch {
	case err != nil:
	case t.flags.Here:
		in.checkout, in.arrival, err = enterCopy(ctx, in)
	case t.branch() != "":
		in.checkout, err = enterWorktree(ctx, in, l)
	}
	return in, err
}

// enterWorktree finds or makes the worktree. Before an agent starts there, it tells
// the user of any that a session runs there. A persistent launch does that itself.
func enterWorktree(ctx context.Context, in entered, l line) (repo.Checkout, error) {
	worktree := in.worktree(in.Hop)
	if l.request.Agent == nil || in.flags.persistent() {
		return worktree.Enter(ctx)
	}
	neighbours, shell := in.sessions(in.Hop).Neighbours(), worktree.Shell
	worktree.Shell = func(dirs []string) git.Shell { return neighbours.Along(shell(dirs)) }
	checkout, err := worktree.Enter(ctx)
	if err == nil {
		neighbours.Note(ctx, path.Join(checkout.Dirs...))
	}
	return checkout, err
}

func (in entered) madeAnything() bool { return in.Made != workspace.MadeNothing || in.checkout.Made }

func (in entered) leave() {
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
	cmd := p.Command(in.caller.Stdin, in.caller.Stdout, in.caller.Stderr)
	cmd.Signals, cmd.Tap = signals, in.pane.board.Tap()
	cmd.Started = func() {
		in.resolver.MarkUsed(in.ws)
		in.pane.started(in.target)
	}
	return runWithDesktop(ctx, in, l, p, cmd)
}
