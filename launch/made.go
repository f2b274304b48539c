package launch

import (
	"context"
	"errors"

	"aid/launch/internal/fault"
	"aid/launch/internal/job"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
)

// Made is a copy or a worktree, as dl ls shows it.
type Made = job.Item

// ListMade lists the copies and the worktrees in the request's workspace. It starts no container.
func ListMade(ctx context.Context, c Caller, req Request) (items []Made, err error) {
	_, store, _ := job.OpenStore(ctx, c.machine()) // it needs none
	err = runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		return withKeeper(ctx, t, store, func(k job.Keeper) (err error) {
			items, err = k.Items(ctx)
			return err
		})
	})
	return items, err
}

// Prune removes each copy and worktree that the guard lets go, in the request's workspace or with none in every
// place that has any. It gives report a line for each, whether it is removed or kept.
func Prune(ctx context.Context, c Caller, req Request, dryRun bool, report func(line string)) error {
	_, store, _ := job.OpenStore(ctx, c.machine()) // it needs none
	prune := func(ctx context.Context, t target) error {
		return withKeeper(ctx, t, store, func(k job.Keeper) error { return k.Prune(ctx, dryRun, report) })
	}
	if req.Workspace != "" {
		return runVerb(ctx, c, req, prune)
	}
	return untilSignal(ctx, func(ctx context.Context) error {
		return store.PruneEverywhere(ctx, c.UI.Warn, func(site job.Site) error {
			t, err := resolvePlace(c, req.Flags, session.Visit{Route: site.Route}, forSessions)
			if err == nil {
				err = prune(ctx, t)
			}
			switch {
			case errors.Is(err, errStopped):
				report("kept all in " + site.Address + ": it is stopped")
			case !errors.Is(err, workspace.ErrNoContainer): // its copies went with it
				return err
			}
			return nil
		})
	})
}

// errStopped is the cause of the error for a container that a verb will not start. Its text ends that error's message.
var errStopped = errors.New("is stopped")

// withKeeper calls use with the target's copies and worktrees, unless it is a container that does not run.
func withKeeper(ctx context.Context, t target, store job.Store, use func(job.Keeper) error) error {
	if err := workspace.CheckExists(t.ws); err != nil {
		return err
	}
	hop, closeHop, err := workspace.ConnectIfRunning(ctx, t.ws, false)
	defer closeHop()
	if err != nil {
		return err
	} else if hop == nil {
		return fault.New(fault.Failed, "%s %w", t.label(), errStopped).WithHint("start it with dl up " + t.ws.Address())
	}
	workspace.GuardReconnects(t.ws, hop)
	return use(t.keeper(hop, t.jobSite(hop, store)))
}

// Forget has this machine stop asking the request's workspace. That may no longer resolve, and then goes by its spelling.
func Forget(ctx context.Context, c Caller, req Request) error {
	gone := job.Site{Route: session.Route{Address: req.Workspace}}
	if t, err := resolve(c, req, purpose{}); err == nil {
		gone.Address = t.ws.Address()
		// Only that record keeps dl stop and dl rm from ending a session unasked.
		if container, ok := t.ws.(workspace.Container); ok && container.CheckExists() == nil && session.MayHaveStarted(c.machine(), gone.Address) {
			return fault.New(fault.Failed, "cannot forget %s, which is still there and may have sessions", t.label()).WithHint("remove it with dl rm " + gone.Address)
		}
		if hop, err := t.ws.Open(ctx); err == nil {
			gone.Account = hop.Account()
			hop.Close()
			if err := Disconnect(ctx, c, req); err != nil {
				return err
			}
		}
	}
	known, err := job.StoreOf(c.machine(), nil).Forget(ctx, gone)
	if err == nil && !known {
		c.UI.Note(req.Workspace + " is not among the places that dl asks")
	}
	return verbError(err)
}
