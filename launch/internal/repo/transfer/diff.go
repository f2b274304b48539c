package transfer

import (
	"cmp"
	"context"
	"io"

	"aid/launch/internal/remote"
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
	var known []string
	if p.Repo != nil {
		known = p.Repo.Objects().Milestones(ctx, "HEAD")
		if p.Branch != "" {
			known = append(known, p.Repo.Objects().Milestones(ctx, "refs/heads/"+p.Branch)...)
		}
	}
	read := func(base string) error {
		return p.withSource(l, func(pipe remote.Runner, source git.Source) (err error) {
			changes, err = git.ReadChanges(ctx, pipe, source, base, known, func(there git.State, pack io.Reader) error {
				return view.Store(ctx, there, p.metered(pack))
			})
			return err
		})
	}
	if err = read(""); err == nil {
		// The base is the one that a pull would use, and not the one that the copy names.
		if sent, sure := l.lastSend(p.destination(l), changes); !sure {
			err = read(cmp.Or(sent.ID, p.Repo.History().Resolve(ctx, "HEAD"), changes.Sent.ID))
		}
	}
	p.warnAll(changes.Notes)
	for _, folder := range changes.Nested {
		p.UI.Warn(folder + " is a repository of its own, and is not shown")
	}
	return changes, p.explain("read the changes on "+p.Label, onSide("there", err))
}
