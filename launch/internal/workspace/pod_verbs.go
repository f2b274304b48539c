package workspace

import (
	"context"
	"os"

	"aid/launch/internal/guard"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/textfile"
	"aid/sshhop/shellword"
)

func (p pod) Start(ctx context.Context) error {
	if !p.isWhole() {
		return nil
	}
	locked, unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return locked.start(ctx)
}

func (p pod) Stop(ctx context.Context, g Guard) error {
	return p.change(ctx, guard.Stop, g, func(p pod) error { return p.stop(ctx) })
}

func (p pod) Restart(ctx context.Context, g Guard) error {
	return p.change(ctx, guard.Restart, g, func(p pod) error {
		if err := p.checkDevcontainer(); err != nil {
			return err
		}
		if err := p.stop(ctx); err != nil {
			return err
		}
		if !p.isWhole() {
			return p.buildIfNeeded(ctx)
		}
		return p.start(ctx)
	})
}

func (p pod) Recreate(ctx context.Context, g Guard) error {
	return p.change(ctx, guard.Recreate, g, func(p pod) error { return p.build(ctx) })
}

func (p pod) Remove(ctx context.Context, g Guard, extent Extent) error {
	g.extent = extent
	return p.change(ctx, guard.Remove, g, func(p pod) error {
		if p.record != nil {
			if err := p.delete(ctx); err != nil {
				return err
			}
		}
		if localhost.Exists(p.removedFolder()) {
			_ = git.Expire(ctx, p.shellHere(), p.removedFolder()) // the next removal tries again
		}
		_ = os.Remove(p.stateFile("building"))
		p.resolver.recent().Forget(p.Address())
		if extent == KeepFolder || !p.hasOwnClone() {
			return nil
		}
		_ = os.Remove(p.stateFile("generated"))
		if left, err := clone.Remove(p.folder); err != nil {
			p.resolver.UI.Warn("cannot delete all of the clone (" + textfile.Cause(err).Error() + "); finish with: sudo rm -rf " + shellword.Quote(left))
		}
		return nil
	})
}

// change runs a verb that ends whatever runs in the workspace. It takes the lock,
// passes the guard and closes the shared connections before it calls do.
func (p pod) change(ctx context.Context, verb guard.Verb, g Guard, do func(pod) error) error {
	locked, unlock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// A build that failed may have left only a clone, which rm must still take.
	if err := locked.CheckExists(); err != nil && (verb != guard.Remove || !locked.hasOwnClone()) {
		return err
	}
	// Without the engine, stop before a verb has flagged a build that it cannot begin.
	if _, err := locked.cli(); err != nil && locked.record != nil {
		return err
	}
	if !g.Force {
		release, err := locked.withoutForwards().passGuard(ctx, verb, g)
		if err != nil {
			return err
		}
		defer release()
	}
	if _, err := Disconnect(ctx, locked, p.resolver.Hop.RunDir); err != nil {
		return err
	}
	return do(locked)
}

// hasOwnClone reports whether the workspace's folder is a clone that dl made.
func (d driver) hasOwnClone() bool { return localhost.Exists(d.folder) && d.r.clones().Owns(d.folder) }
