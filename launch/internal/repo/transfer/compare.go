package transfer

import (
	"cmp"
	"context"
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// verdict says which side of a copy has changes that the other lacks.
type verdict string

const (
	inSync     verdict = "in sync"
	hereAhead  verdict = "here is ahead"
	thereAhead verdict = "there is ahead"
	bothAhead  verdict = "both are ahead"
	// onlyParked means that only a ref here has the copy's uncommitted work, since its branch is not checked out.
	onlyParked verdict = "only parked"
)

// compare says which side has changes that the other lacks.
func (d decider) compare(ctx context.Context, mine upload) (verdict, error) {
	h, l, there := d.history, d.ledger, d.there
	pulls := l.pullsFrom(there)
	settled := there.Operation == ""
	sent, recorded := l.lastSend(d.to, there)
	switch {
	case there.Now == mine.Snapshot && there.Sent == mine.Snapshot && there.Settings == mine.settings.Digest() && mine.contents.areIn(there) && recorded:
		return inSync, nil
	case there.Now == mine.Snapshot || settled && there.Now == there.Sent && len(pulls) == 0 && (sent.After == 0 || !recorded):
		return hereAhead, nil
	}
	last := d.lastAgreement(ctx, mine.Head)
	unchanged := settled && there.Now.ID == last.theirs.ID && (there.Now.Branch == last.theirs.Branch || there.Now.Branch == mine.Branch)
	if unchanged && !d.mayHaveStashed(ctx, mine.Files, last) {
		return hereAhead, nil
	}
	seen, err := h.Edit(ctx, mine.Parts, nil, mine.ignored)
	if err != nil {
		return "", err
	}
	base, err := d.findBase(ctx, seen, last)
	switch done, isParked := l.parkedPull(there); {
	case err != nil:
		return "", err
	case settled && there.Now == base.Snapshot, settled && isParked && d.branchHasAll(ctx, done, mine):
		return hereAhead, nil
	case isParked && mine.notCheckedOut:
		return onlyParked, nil
	case seen.ID == base.ID || seen.ID == last.theirs.ID:
		return thereAhead, nil
	case settled && d.hasInAnotherForm(ctx, base, seen):
		return hereAhead, nil
	}
	return bothAhead, nil
}

// mayHaveStashed reports whether the stash here has pulled work that the copy has, and the tree mine lacks.
// A push since the pull does not make that work this side's own.
func (d decider) mayHaveStashed(ctx context.Context, mine string, last agreement) bool {
	h := d.history
	if !last.pulled && last.sent.After == 0 || newestOwnStash(ctx, h) == last.ownStash {
		return false
	}
	changed, _ := h.Changed(ctx, d.there.Now.ID, mine) // git may have pruned it, or the pull's
	if i := slices.IndexFunc(d.ledger.Pulls, func(done pull) bool { return done.Number == last.sent.After }); i >= 0 && !last.pulled {
		theirs, _ := h.Read(ctx, d.ledger.Pulls[i].Theirs)
		pulled, _ := h.Changed(ctx, theirs.Committed, theirs.Files)
		changed = local.Without(changed, local.Without(changed, pulled))
	}
	return len(changed) > 0 && h.StashHasAny(ctx, changed, last.ownStash)
}

// branchHasAll reports whether a parked pull's commits are on their branch, or were until the
// user deleted that, and the uncommitted work beside them is nothing but this side's own.
func (d decider) branchHasAll(ctx context.Context, done pull, mine upload) bool {
	h, there := d.history, d.there
	theirs, err := h.Read(ctx, there.Now)
	tip := h.Tip(ctx, cmp.Or(d.askedBranch, there.Now.Branch))
	if err != nil || tip != "" && !h.Contains(ctx, tip, theirs.Head) && (done.Result.ID == "" || !h.Contains(ctx, tip, done.Result.ID)) {
		return false
	}
	if theirs.Clean() || mine.isTip {
		return theirs.Clean()
	}
	record, _ := d.ledger.lastSend(d.to, there)
	if sent, err := h.Read(ctx, record.Snapshot); err == nil {
		if left, _ := h.MergeTrees(ctx, sent.Committed, sent.Files, theirs.Committed); left == theirs.Files {
			return true
		}
	}
	return theirs.Files != theirs.Committed && hasChange(ctx, h, mine.Files, theirs.Committed, theirs.Files)
}

// hasInAnotherForm reports whether this side has all that they have done since base, though no pull
// brought it: it has cherry-picked their commits, or made the same edits.
func (d decider) hasInAnotherForm(ctx context.Context, base, mine local.Parts) bool {
	h := d.history
	theirs, err := h.Read(ctx, d.there.Now)
	return err == nil && base.ID != "" && theirs.Branch == mine.Branch && h.Contains(ctx, theirs.Head, base.Head) &&
		slices.Contains([]string{theirs.Committed, theirs.Files, base.Staged, mine.Staged}, theirs.Staged) &&
		hasChange(ctx, h, mine.Files, base.Files, theirs.Files) &&
		h.CountNew(ctx, theirs.Head, mine.Head, base.Head) == len(h.Picked(ctx, mine.Head, theirs.Head))
}

// wasApplied reports whether the checkout on branch here has taken over the copy's work with --apply. The
// copy's branch here is then only what an earlier pull left behind, unless the user has moved it.
func (l ledger) wasApplied(ctx context.Context, h commitGraph, to destination, branch, here string) (applied bool) {
	for _, done := range slices.Backward(l.Pulls) {
		switch {
		case done.From != to.String() || done.Result.ID == "" || done.undone(ctx, h):
		case done.Outcome == parked:
			return applied && h.Tip(ctx, branch) == done.Result.ID
		case done.Result.Branch != here:
			return false
		default:
			applied = true
		}
	}
	return false
}

// snapshotToSend is the checkout's, on branch if that is not "". If that branch has commits here which
// the checkout lacks, as after a pull, it is the branch's: the checkout would take them away.
func snapshotToSend(ctx context.Context, h history, here git.State, branch string) (local.Parts, error) {
	if branch != "" && branch != here.Now.Branch {
		if tip := h.Tip(ctx, branch); !h.Contains(ctx, here.Head, tip) {
			return h.Snapshot(ctx, branch, tip, "", "")
		}
	}
	return h.Read(ctx, git.Snapshot{ID: here.Now.ID, Branch: cmp.Or(branch, here.Now.Branch)})
}
