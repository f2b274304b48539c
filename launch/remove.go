package launch

import (
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/job"
	"aid/launch/internal/place"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Remove removes the copy or the worktree that NAME, --here or --branch means, or with none of them a
// container and the clone that dl made for it. Their saved variables go with them.
func Remove(ctx context.Context, c Caller, req Request, force bool) error {
	if req.Job != "" {
		return removeJob(ctx, c, req, false, force)
	}
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		found, err := t.spec().Find(ctx)
		if err != nil {
			return err
		}
		if made, ok := found.(place.Removable); ok {
			hop, err := connectToWork(ctx, t, req)
			if err != nil {
				return err
			}
			defer hop.Close()
			return removePlace(ctx, t, hop, made, force)
		}
		if container, ok := t.ws.(workspace.Container); ok {
			return removeContainer(ctx, t, container, force)
		}
		return fault.New(fault.Failed, "cannot remove %s: it is not a container", req.Workspace).
			WithHint("add a NAME, or --branch to remove a worktree there, or --here for a copy; dl ls " + req.Workspace + " shows them")
	})
}

// EndAndRemove ends the session that NAME means, if there is one, and then removes its copy or worktree.
func EndAndRemove(ctx context.Context, c Caller, req Request, force bool) error {
	return removeJob(ctx, c, req, true, force)
}

// removeJob never goes by a guess. Its listing takes the place of the removal's own search for the folder.
func removeJob(ctx context.Context, c Caller, req Request, endFirst, force bool) error {
	return runFinder(ctx, c, req, job.Removable, func(ctx context.Context, f job.Finder, t target, hop *sshhop.Hop) error {
		p, err := f.AskToRemove(ctx, func() (string, error) {
			folder, err := t.along(job.Way{Branch: req.Job}).spec().Listed().Survey(ctx, t.site(hop))
			return folder.Path, err
		})
		if err == nil && endFirst {
			err = f.Site.Sessions.EndAmong(ctx, p.Sessions, req.Job)
		}
		if err != nil {
			return err
		}
		return t.keeper(hop, f.Site).Remove(ctx, p, force)
	})
}

// keeper looks after the copies and the worktrees of the target's account.
func (t target) keeper(hop *sshhop.Hop, account job.Account) job.Keeper {
	open := func(ctx context.Context, p job.Place, checkout *local.Repository) job.Guard {
		t := t.along(job.WayToRemove(p))
		t.checkout = checkout
		made := t.spec().Listed()
		return job.Guard{
			Judge:  func() (git.Obstacles, error) { return made.Judge(ctx, t.site(hop)) },
			Remove: func(force bool) error { return removePlace(ctx, t, hop, made, force) },
		}
	}
	return job.Keeper{Account: account, Progress: t.caller.UI.Progress, Open: open, Expire: t.site(hop).ExpireRemoved}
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

// removePlace removes a worktree or a copy.
func removePlace(ctx context.Context, t target, hop *sshhop.Hop, made place.Removable, force bool) error {
	// Go by the folder: its branch may have been renamed, or a session may have come by --cwd.
	folder, err := made.Survey(ctx, t.site(hop))
	if err == nil && !force {
		err = guardPlace(ctx, t, hop, folder)
	}
	if err == nil {
		err = made.Remove(ctx, t.site(hop), force)
	}
	if err == nil {
		revokeTrust(ctx, t, hop, folder)
		job.StoreOf(t.caller.machine(), folder.CopyOf).Removed(ctx, hop.Account(), folder.Path, t.branch())
	}
	return err
}

// removeMade carries out --rm. A failure here is only a warning, so that dl exits with the command's status.
func removeMade(ctx context.Context, in entered, signals interrupt.Signals, mayStillRun bool) {
	warn := in.caller.UI.Warn
	switch {
	case !in.madeAnything():
		warn("--rm keeps " + in.label() + ", which this launch did not make")
	case mayStillRun:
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
	in.at.Leave()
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
	made, _ := in.place.(place.Removable) // no other place is ever made
	return removePlace(ctx, in.target, in.Hop, made, false)
}
