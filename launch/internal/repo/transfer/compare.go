package transfer

import (
	"cmp"
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/shellword"
)

// verdict says which side of a copy has changes that the other lacks.
type verdict int

const (
	level verdict = iota
	hereAhead
	thereAhead
	bothAhead
	// leftThere means that only a ref here has the copy's uncommitted work, since its branch is not checked out.
	leftThere
)

// compare judges a copy against what is to be sent.
func (p Peer) compare(ctx context.Context, mine parcel, there git.State, l ledger) (verdict, error) {
	h, pulls := p.Repo.History(), l.pullsFrom(there)
	settled := there.Operation == ""
	switch {
	case there.Now == mine.Snapshot && there.Sent == mine.Snapshot && there.Settings == mine.settings.Digest():
		return level, nil
	case there.Now.ID == "" || there.Now == mine.Snapshot || settled && there.Now == there.Sent && len(pulls) == 0:
		return hereAhead, nil
	}
	last := l.lastAgreement(ctx, h, mine.head, there)
	if settled && there.Now.ID == last.theirs.ID && (there.Now.Branch == last.theirs.Branch || there.Now.Branch == mine.Branch) {
		return hereAhead, nil
	}
	parts, err := h.Read(ctx, mine.Snapshot)
	if err != nil {
		return level, err
	}
	base, err := baseFinder{h, parts, there, p.Branch != ""}.find(ctx, last)
	switch isParked := l.isParked(there); {
	case err != nil:
		return level, err
	case settled && there.Now == base.Snapshot, settled && isParked && p.branchHasAll(ctx, there):
		return hereAhead, nil
	case isParked && mine.apart:
		return leftThere, nil
	case mine.ID == base.ID || mine.ID == last.theirs.ID:
		return thereAhead, nil
	}
	return bothAhead, nil
}

// branchHasAll reports whether all of a parked pull's work is on its branch, or was until
// the user deleted that.
func (p Peer) branchHasAll(ctx context.Context, there git.State) bool {
	h := p.Repo.History()
	theirs, err := h.Read(ctx, there.Now)
	tip := h.Tip(ctx, cmp.Or(p.Branch, there.Now.Branch))
	return err == nil && theirs.Clean() && (tip == "" || h.Contains(ctx, tip, theirs.Head))
}

// bothAheadError is the refusal for that verdict.
func (p Peer) bothAheadError(ctx context.Context, mine parcel, there git.State, l ledger) error {
	next := p.line("pull")
	if l.isParked(there) && there.Now.Branch != mine.Branch {
		next = p.switchAndPull(ctx, there.Now.Branch)
	}
	return fault.New(fault.NoLaunch, "both sides are ahead: %s has work that you have not pulled, and this checkout has changed too", p.Label).
		WithHint("bring that work here first, with: " + next + "; or drop it with: " + p.line("rm", "--here", "--force"))
}

// switchAndPull is the line that pulls into a branch which is not checked out.
func (p Peer) switchAndPull(ctx context.Context, branch string) string {
	line := shellword.Line([]string{"git", "switch", "--no-overwrite-ignore", branch}) + " && " + p.line("pull")
	if p.Repo.HasEdits(ctx) {
		return "git stash --include-untracked && " + line
	}
	return line
}
