package transfer

import (
	"context"
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// agreement is the last time that this side took all of the work there, or sent its own.
type agreement struct {
	// theirs is what that side then had, and mine what this side had. Both are the zero
	// value if there was no such time, and mine is if the user merged by hand.
	theirs, mine git.Snapshot
	pulled       bool
}

// lastAgreement finds the newest pull from there that stands, or else the send. head is this side's.
func (l ledger) lastAgreement(ctx context.Context, h local.History, head string, there git.State) agreement {
	for _, p := range slices.Backward(l.pullsFrom(there)) {
		// The line that undoes a pull deletes its result's ref.
		if p.Outcome == landed && h.Resolve(ctx, pullRefs{p.Number}.name(resultRef)) == p.Result.ID ||
			p.Outcome == offered && h.Contains(ctx, head, p.Work) {
			return agreement{theirs: p.Theirs, mine: p.Result, pulled: true}
		}
	}
	// A duplicate of the repository, as from cp -r, sends to the same copy.
	if !slices.Contains(l.Sent, there.Sent.ID) {
		return agreement{}
	}
	return agreement{theirs: there.Sent, mine: there.Sent}
}

// baseFinder works out from which snapshot both sides have gone on.
//
// That is the last agreement, less whatever of it this side has put away since. A merge
// takes all that the base has and this side lacks for deleted on purpose, which is wrong
// after git stash, or in another worktree.
type baseFinder struct {
	history local.History
	mine    local.Parts
	there   git.State
	// ownBranch means that the copy has a branch of its own, which may be behind here.
	ownBranch bool
}

// find returns the zero value if the two sides have nothing in common.
func (f baseFinder) find(ctx context.Context, last agreement) (local.Parts, error) {
	h := f.history
	shared := h.Shared(ctx, f.mine.Head, f.there.Head)
	base, err := h.Read(ctx, last.theirs)
	switch {
	case err != nil && shared == "" && f.mine.Head != "" && f.there.Head != "":
		return local.Parts{}, nil
	case err != nil: // there was no agreement, or git has pruned it
		return f.commit(ctx, shared)
	case (last.pulled || f.ownBranch) && f.lostCommits(ctx, base):
		return f.commit(ctx, h.Shared(ctx, f.mine.Head, base.Head))
	case shared != base.Head && h.Contains(ctx, shared, base.Head):
		return f.advance(ctx, base, shared)
	}
	// A merge by hand has committed all.
	if then, err := h.Read(ctx, last.mine); err != nil || f.keepsAny(ctx, base.Committed, base.Files, then.Committed) {
		return base, nil
	}
	return f.commit(ctx, base.Head)
}

// commit is the snapshot with nothing uncommitted.
func (f baseFinder) commit(ctx context.Context, id string) (local.Parts, error) {
	return f.history.Snapshot(ctx, f.there.Now.Branch, id, "", "")
}

// lostCommits reports whether this side has left commits of base behind. After git reset, it
// has unless all their changes are still in the files; after an amend or a rebase, unless any is.
func (f baseFinder) lostCommits(ctx context.Context, base local.Parts) bool {
	if f.history.Contains(ctx, f.mine.Head, base.Head) {
		return false
	}
	older, err := f.commit(ctx, f.history.Shared(ctx, f.mine.Head, base.Head))
	kept, all := f.kept(ctx, older.Files, base.Committed, older.Files)
	return err == nil && kept < all && (kept == 0 || older.Head == f.mine.Head)
}

// advance moves base on to a newer commit of theirs, which has come here by a branch or a
// forge. Its uncommitted work goes along if this side still has that.
func (f baseFinder) advance(ctx context.Context, base local.Parts, commit string) (local.Parts, error) {
	newer, err := f.commit(ctx, commit)
	if err != nil {
		return newer, err
	}
	files, err := f.history.MergeTrees(ctx, base.Committed, base.Files, newer.Files)
	if err != nil || files == newer.Files || !f.keepsAny(ctx, newer.Files, files, newer.Files) {
		return newer, nil // a conflict means that their commits have built on that work
	}
	return f.history.Snapshot(ctx, newer.Branch, commit, "", files)
}

// keepsAny reports whether kept finds any file, or no change to keep.
func (f baseFinder) keepsAny(ctx context.Context, from, to, without string) bool {
	kept, all := f.kept(ctx, from, to, without)
	return kept > 0 || all == 0
}

// kept counts all the files that differ between two trees, and those in which this side
// may have kept that change, since they are not as in the tree without.
func (f baseFinder) kept(ctx context.Context, from, to, without string) (kept, all int) {
	change, _ := f.history.Changed(ctx, from, to) // the trees have just been read
	differing, _ := f.history.Changed(ctx, without, f.mine.ID)
	slices.Sort(differing)
	for _, file := range change {
		if _, differs := slices.BinarySearch(differing, file); differs {
			kept++
		}
	}
	return kept, len(change)
}
