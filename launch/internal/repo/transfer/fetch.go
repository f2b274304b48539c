package transfer

import (
	"context"
	"errors"
	"io"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/spelling"
)

// origin is the checkout that fetch has read, and the pipe that reaches it.
type origin struct {
	pipe   remote.Runner
	source git.Source
}

// fetch stores the objects of the work there, and checks them.
func (p Peer) fetch(ctx context.Context, l ledger) (there git.State, from origin, err error) {
	defer p.UI.Progress("fetching the work on " + p.Label)()
	known, err := p.Repo.Objects().Known(ctx, l.sentSnapshots())
	if err != nil {
		return there, from, err
	}
	err = p.withSource(l, func(pipe remote.Runner, source git.Source) (err error) {
		from = origin{pipe, source}
		there, err = git.ReadWork(ctx, pipe, source, known, func(there git.State, pack io.Reader) error {
			if there.Format != p.Repo.Format {
				return p.unrelated()
			}
			return p.Repo.Objects().Store(ctx, p.metered(pack))
		})
		return err
	})
	fault.WarnAll(p.UI, there.Notes)
	switch {
	case err != nil:
		return there, from, onSide("there", err)
	case there.Now.ID == "" || there.Now.Branch != "" && spelling.CheckBranch(there.Now.Branch) != nil:
		return there, from, &remote.Error{Reason: "git's answer there names no snapshot or no branch"}
	}
	return there, from, p.Repo.Objects().CheckWhole(ctx, strings.Fields(there.Now.ID+" "+there.Sent.ID))
}

var errUnrelated = errors.New("shares no history with this one")

func (p Peer) unrelated() error {
	return fault.New(fault.Failed, "the repository on %s %w", p.Label, errUnrelated).WithHint("run dl pull in a clone of that repository")
}

// withSource calls read for the copy, and if there is none for the workspace's own checkout.
func (p Peer) withSource(l ledger, read func(remote.Runner, git.Source) error) error {
	var err error = errNoCopy
	if p.Copies != nil && l.ID != "" {
		err = read(p.Copies, p.copyIn(l))
	}
	if p.Checkout != nil && remote.CodeOf(err) == git.NoCopy {
		err = read(p.Checkout, git.Worktree{Branch: p.Branch, Nested: p.Nested})
	}
	return err
}

// metered shows, beside the progress, how much of a pack has been read.
func (p Peer) metered(pack io.Reader) io.Reader { return &meter{Reader: pack, show: p.Detail} }

type meter struct {
	io.Reader
	show  func(line string)
	total int64
}

func (m *meter) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	m.total += int64(n)
	m.show(local.MiB(m.total))
	return n, err
}
