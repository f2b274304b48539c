package transfer

import (
	"cmp"
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/sshhop/shellword"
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

// judge completes the parcel for the copy as it is, and compares the two.
func (p Peer) judge(ctx context.Context, mine parcel, there git.State, l ledger) (parcel, verdict, error) {
	if there.Now.ID == "" {
		return mine, hereAhead, nil
	}
	whole, err := p.withLeftOut(ctx, mine, there.Now)
	if err == nil {
		verdict, err := p.compare(ctx, whole, there, l)
		return whole, verdict, err
	}
	// The repository lacks the copy's snapshot: that has new work, or git has pruned it.
	whole, err = p.withLeftOut(ctx, mine, p.lastAgreement(ctx, l, mine.Head, there).theirs)
	if err != nil {
		whole = mine
	}
	verdict, err := p.compare(ctx, whole, there, l)
	if err != nil || verdict != hereAhead {
		return whole, verdict, err
	}
	p.Checkout = nil
	if _, _, err := p.fetch(ctx, l); err != nil {
		return mine, verdict, err
	}
	whole, err = p.withLeftOut(ctx, mine, there.Now)
	return whole, verdict, err
}

// compare says which side has changes that the other lacks.
func (p Peer) compare(ctx context.Context, mine parcel, there git.State, l ledger) (verdict, error) {
	h, pulls := p.Repo.History(), l.pullsFrom(there)
	settled := there.Operation == ""
	_, recorded := p.lastSend(l, there)
	switch {
	case there.Now == mine.Snapshot && there.Sent == mine.Snapshot && there.Settings == mine.settings.Digest() && recorded:
		return level, nil
	case there.Now == mine.Snapshot || settled && there.Now == there.Sent && len(pulls) == 0:
		return hereAhead, nil
	}
	last := p.lastAgreement(ctx, l, mine.Head, there)
	unchanged := settled && there.Now.ID == last.theirs.ID && (there.Now.Branch == last.theirs.Branch || there.Now.Branch == mine.Branch)
	if unchanged && (!last.pulled || !p.mayHaveStashed(ctx, there.Now, mine)) {
		return hereAhead, nil
	}
	seen, err := h.Edit(ctx, mine.Parts, nil, mine.leave)
	if err != nil {
		return level, err
	}
	base, err := p.findBase(ctx, seen, there, last)
	switch done, isParked := l.parkedPull(there); {
	case err != nil:
		return level, err
	case settled && there.Now == base.Snapshot, settled && isParked && p.branchHasAll(ctx, there, done):
		return hereAhead, nil
	case isParked && mine.apart:
		return leftThere, nil
	case seen.ID == base.ID || seen.ID == last.theirs.ID:
		return thereAhead, nil
	}
	return bothAhead, nil
}

// mayHaveStashed reports whether the stash here has a file that a send would change in the copy.
func (p Peer) mayHaveStashed(ctx context.Context, theirs git.Snapshot, mine parcel) bool {
	h := p.Repo.History()
	changed, _ := h.Changed(ctx, theirs.ID, mine.Files) // git may have pruned it
	return len(changed) > 0 && h.StashHasAny(ctx, changed)
}

// branchHasAll reports whether all of a parked pull's work is on its branch, or was until
// the user deleted that.
func (p Peer) branchHasAll(ctx context.Context, there git.State, done pull) bool {
	h := p.Repo.History()
	theirs, err := h.Read(ctx, there.Now)
	tip := h.Tip(ctx, cmp.Or(p.Branch, there.Now.Branch))
	return err == nil && theirs.Clean() && (tip == "" || h.Contains(ctx, tip, theirs.Head) || done.Result.ID != "" && h.Contains(ctx, tip, done.Result.ID))
}

// bothAheadError is the refusal for that verdict.
func (p Peer) bothAheadError(ctx context.Context, mine parcel, there git.State, l ledger) error {
	next := p.line("pull")
	if _, isParked := l.parkedPull(there); isParked && there.Now.Branch != mine.Branch {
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
