package launch

import (
	"context"
	"fmt"

	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// runVerb runs a verb on the request's workspace. A signal cancels it.
func runVerb(ctx context.Context, c Caller, req Request, verb func(context.Context, target) error) error {
	return runVerbFor(ctx, c, req, purpose{}, verb)
}

func runVerbFor(ctx context.Context, c Caller, req Request, use purpose, verb func(context.Context, target) error) error {
	return untilSignal(ctx, func(ctx context.Context) error {
		t, err := identify(ctx, c, req, use)
		if err != nil {
			return err
		}
		return verb(ctx, t)
	})
}

// untilSignal runs a verb, which a signal cancels.
func untilSignal(ctx context.Context, verb func(context.Context) error) error {
	return verbError(UntilSignal(ctx, verb))
}

// identify is resolve for a verb, which needs the workspace's id even if finding that takes the network.
func identify(ctx context.Context, c Caller, req Request, use purpose) (target, error) {
	t, err := resolve(c, req, use)
	if err != nil {
		return target{}, err
	}
	ws, err := workspace.Identify(ctx, t.ws)
	return t.with(ws), err
}

// Up makes or starts the workspace and the worktree for --branch, and saves
// --env and --env-file for them.
func Up(ctx context.Context, c Caller, req Request) error {
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		vars, err := variablesToSave(t, nil)
		if err != nil {
			return err
		}
		if container, ok := t.ws.(workspace.Container); ok {
			if err := container.Start(ctx); err != nil {
				return err
			}
		}
		in, err := enter(ctx, t, c.wantsPty(req.Flags))
		defer in.leave()
		if err != nil {
			return err
		}
		if err := in.at.Complete(ctx); err != nil {
			return err
		}
		in.resolver.MarkUsed(in.ws)
		if len(vars) == 0 {
			return nil
		}
		return save(ctx, in.target, in.Hop, vars)
	})
}

// Stop stops a container.
func Stop(ctx context.Context, c Caller, req Request, force bool) error {
	return changeContainer(ctx, c, req, force, guard.Stop, workspace.Container.Stop)
}

// Restart stops a container and starts it again.
func Restart(ctx context.Context, c Caller, req Request, force bool) error {
	return changeContainer(ctx, c, req, force, guard.Restart, workspace.Container.Restart)
}

// Recreate builds a new container for a container. Its folder stays.
func Recreate(ctx context.Context, c Caller, req Request, force bool) error {
	return changeContainer(ctx, c, req, force, guard.Recreate, workspace.Container.Recreate)
}

// changeContainer runs a verb that ends whatever runs in a container.
func changeContainer(ctx context.Context, c Caller, req Request, force bool, verb guard.Verb,
	change func(workspace.Container, context.Context, workspace.Guard) error,
) error {
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		container, ok := t.ws.(workspace.Container)
		switch {
		case !ok:
			return fault.New(fault.Failed, "cannot %s %s: it is not a container", verb, req.Workspace).
				WithHint("dl ls shows each workspace's kind")
		case t.branch() != "":
			return fault.New(fault.Usage, "%s acts on a whole workspace, not on a worktree", verb).WithHint("leave out --branch")
		default:
			return change(container, ctx, containerGuard(t, force))
		}
	})
}

// Disconnect closes the shared connections to the request's workspace, or with
// no workspace all of them.
func Disconnect(ctx context.Context, c Caller, req Request) error {
	report := func(inUse int, err error) error {
		if inUse > 0 {
			c.UI.Note(fmt.Sprintf("%d still in use; each connection closes when its last command ends", inUse))
		}
		return err
	}
	runDir := c.machine().RunDir()
	if req.Workspace != "" {
		return runVerb(ctx, c, req, func(ctx context.Context, t target) error { return report(workspace.Disconnect(ctx, t.ws, runDir)) })
	}
	if runDir == "" {
		return nil
	}
	return verbError(report(sshhop.Disconnect(runDir, "")))
}
