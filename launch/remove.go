package launch

import (
	"context"
	"errors"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Remove removes the copy for --here, or the worktree for --branch, or with neither a
// container and the clone that dl made for it. Their saved variables go with them.
func Remove(ctx context.Context, c Caller, req Request, force bool) error {
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		if t.flags.Here {
			return removeHere(ctx, t, req.Workspace, force)
		}
		if container, ok := t.ws.(workspace.Container); ok {
			if t.branch() == "" {
				return removeContainer(ctx, t, container, force)
			}
			if err := container.CheckExists(); err != nil {
				return err
			}
		} else if t.branch() == "" {
			return fault.New(fault.Failed, "cannot remove %s: it is not a container", req.Workspace).
				WithHint("add --branch to remove a worktree there, or --here for a copy")
		}
		hop, err := workspace.Connect(ctx, t.ws, false)
		if err != nil {
			return err
		}
		defer hop.Close()
		return removeWorktree(ctx, t, hop, force)
	})
}

// removeContainer removes a container, with its clone and its saved variables.
func removeContainer(ctx context.Context, t target, container workspace.Container, force bool) error {
	hop, err := container.Open(ctx)
	if err != nil {
		return err
	}
	defer hop.Close()
	if err := container.Remove(ctx, containerGuard(t, force), workspace.WithClone); err != nil {
		return err
	}
	return t.saved(hop).RemoveAccount(ctx)
}

// removeWorktree removes the worktree for --branch, and its saved variables.
func removeWorktree(ctx context.Context, t target, hop *sshhop.Hop, force bool) error {
	if !force {
		err := guardFolder(ctx, t, hop, nil, t.worktree(hop).Folder)
		if failure, ok := errors.AsType[*remote.Error](err); ok {
			return fault.New(fault.NoLaunch, "cannot remove the worktree for %s: %w", t.branch(), failure).WithHint(git.Hint(failure.Code))
		}
		if err != nil {
			return err
		}
	}
	// Find the variables first: their key may depend on a directory in the worktree.
	saved := t.saved(hop)
	vars, err := saved.Read(ctx)
	if err != nil {
		return err
	}
	if err := t.worktree(hop).Remove(ctx, force); err != nil {
		return err
	}
	ofBranch := vars.Except(func(v env.Variable) bool { return v.Layer != env.SavedForBranch })
	if len(ofBranch) > 0 {
		_, _, err = saved.Unset(ctx, ofBranch.Names())
	}
	return err
}

// removeHere removes the copy of the caller's checkout.
func removeHere(ctx context.Context, t target, spelt string, force bool) error {
	checkout, err := openCheckout(ctx, t.caller)
	if err != nil {
		return err
	}
	hop, err := connectToWork(ctx, t, spelt)
	if err != nil {
		return err
	}
	defer hop.Close()
	return removeCopy(ctx, t, hop, checkout, force)
}

func removeCopy(ctx context.Context, t target, hop *sshhop.Hop, checkout *local.Repository, force bool) error {
	peer := t.peer(hop, checkout)
	if !force {
		if err := guardFolder(ctx, t, hop, checkout, peer.Folder); err != nil {
			return err
		}
	}
	return peer.Remove(ctx, force)
}

// removeMade carries out --rm. outcome is the error from running the command, if it
// was run. A failure here is only a warning, so that dl exits with the command's status.
func removeMade(ctx context.Context, in entered, signals interrupt.Signals, outcome error) {
	warn := in.caller.UI.Warn
	switch {
	case !in.madeAnything():
		warn("--rm keeps " + in.label() + ", which this launch did not make")
	case mayStillRun(outcome):
		warn("--rm keeps " + in.label() + ", where the command may still run")
	default:
		failure := fault.From(signals.Run(ctx, func(ctx context.Context) error { return undo(ctx, in) }))
		if failure != nil && failure.Msg != "" {
			warn("--rm removed nothing: " + failure.Msg + "\nhint: " + failure.Hint)
		}
	}
}

// undo removes what entering made, under the usual guards. A new container takes its worktree along.
func undo(ctx context.Context, in entered) error {
	in.checkout.Leave()
	container, _ := in.ws.(workspace.Container)
	switch in.Made {
	case workspace.MadeContainerAndClone:
		in.Close()
		return removeContainer(ctx, in.target, container, false)
	case workspace.MadeContainer:
		// The folder was there before, so it stays, and so do its saved variables.
		in.Close()
		return container.Remove(ctx, containerGuard(in.target, false), workspace.KeepFolder)
	}
	if in.flags.Here {
		return removeCopy(ctx, in.target, in.Hop, in.here, false)
	}
	return removeWorktree(ctx, in.target, in.Hop, false)
}
