package place

import (
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/workspace"
)

// orphan is a copy that no checkout here vouches for. Only what a remote has counts as saved.
type orphan struct{ Spec }

// Listed returns the worktree or the copy in s.Found. A copy with no s.Opened is one whose checkout is gone.
func (s Spec) Listed() Removable {
	switch {
	case !s.Here:
		return worktree{s}
	case s.Opened == nil:
		return orphan{s}
	}
	return checkoutCopy{s, s.Opened}
}

func (o orphan) copyAt(at Site) git.Copy {
	c, _ := git.CopyAround(o.Found)
	c.Nested = workspace.IsContainer(at.Workspace)
	return c
}

func (o orphan) Survey(context.Context, Site) (Folder, error) { return Folder{Path: o.Found}, nil }

func (o orphan) Judge(ctx context.Context, at Site) (git.Obstacles, error) {
	return o.copyAt(at).JudgeOrphan(ctx, at.home())
}

func (o orphan) Remove(ctx context.Context, at Site, force bool) error {
	done := o.UI.Progress("removing the copy " + o.Found)
	removal, err := o.copyAt(at).RemoveOrphan(ctx, at.home(), force)
	done()
	removal.Tell("copy", o.UI)
	if err != nil {
		return fault.New(fault.NoLaunch, "cannot remove the copy %s: %w", o.Found, err).WithHint("look for yourself, then add --force")
	} else if removal.Any() {
		return fault.New(fault.Failed, "the copy %s %w", o.Found, git.ObstaclesError{Obstacles: removal.Obstacles}).WithHint(removal.Remedy())
	}
	return nil
}
