package transfer

import (
	"context"
	"slices"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// diffAll is read for the checkout and its submodules, whose changes it puts into one view.
func (p differ) diffAll(ctx context.Context, view *local.View, all bool) (changes git.State, err error) {
	f, err := p.sentFamily(ctx, false)
	if err != nil {
		return changes, err
	} else if f == nil {
		return p.read(ctx, view, all)
	}
	defer f.report()
	defer p.UI.Progress("reading the changes on " + p.Label)()
	parts := make([]local.ViewPart, len(f.members))
	for i, m := range f.members {
		parts[i].Path = m.path
		if parts[i].View, err = view.NewPart(m.Repo); err != nil {
			return changes, err
		}
	}
	f.run(func(m *member) error {
		part := &parts[slices.Index(f.members, m)]
		found, err := differ{m.Peer}.read(ctx, part.View, all)
		if !m.isSubmodule() {
			changes = found
		} else if remote.CodeOf(err) == git.NoCopy {
			return nil
		}
		part.Before, part.After = found.Before, found.After
		return err
	})
	if err := f.failure("read the changes on " + p.Label); err != nil {
		return changes, err
	}
	changes.Before, changes.After, err = view.Join(ctx, parts)
	return changes, err
}
