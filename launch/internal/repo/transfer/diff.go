package transfer

import (
	"context"
	"io"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Diff puts into view what has changed there since it was sent, or else since it branched.
func (p Peer) Diff(ctx context.Context, view *local.View) (changes git.State, err error) {
	defer p.UI.Progress("reading the changes on " + p.Label)()
	l, err := readLedger(p.Repo)
	if err != nil {
		return changes, err
	}
	err = p.withSource(l, func(pipe git.Pipe, source git.Source) (err error) {
		changes, err = git.ReadChanges(ctx, pipe, source, func(there git.State, pack io.Reader) error {
			return view.Store(ctx, there, p.metered(pack))
		})
		return err
	})
	p.warnAll(changes.Notes)
	for _, folder := range changes.Nested {
		p.UI.Warn(folder + " is a repository of its own, and is not shown")
	}
	return changes, p.explain("read the changes on "+p.Label, onSide("there", err))
}
