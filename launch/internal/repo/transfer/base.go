package transfer

import (
	"cmp"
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
	// stash was then the newest entry of the stash there, and ownStash that of the stash here.
	stash, ownStash string
	// disputed means that the copy denies having been sent theirs.
	disputed bool

	// sent is the last send, if it is a copy.
	sent send
	// taken is a snapshot of theirs whose commits a branch has brought here since, perhaps replayed or rewritten.
	taken local.Parts
}

// lastAgreement finds the newest pull from there that stands, or else the send. head is this side's.
// It goes by this machine's records alone.
func (d decider) lastAgreement(ctx context.Context, head string) agreement {
	h, l, there := d.history, d.ledger, d.there
	sent, sure := l.lastSend(d.to, there)
	if sent.Token == "" { // format 1 has only the snapshot
		parts, _ := h.Read(ctx, sent.Snapshot)
		sent.Head = parts.Head
	}
	if !sure && !h.Contains(ctx, there.Head, sent.Head) {
		sent = send{}
	}
	last := agreement{theirs: sent.Snapshot, mine: sent.Snapshot, stash: sent.Stash, ownStash: sent.OwnStash, disputed: !sure, sent: sent}
	for _, done := range slices.Backward(l.pullsFrom(there)) {
		switch {
		case done.Outcome == landed && !done.undone(ctx, h) || done.Outcome == offered && h.Contains(ctx, head, done.Work):
			return agreement{theirs: done.Theirs, mine: done.Result, pulled: true, stash: done.Stash, ownStash: done.OwnStash, sent: sent, taken: last.taken}
		case done.Outcome == parked && last.taken.ID == "" && done.Result.ID != "" && (h.Contains(ctx, head, done.Result.ID) || h.Rewrote(ctx, done.Result.ID)):
			last.taken, _ = h.Read(ctx, done.Theirs) // git may have pruned it
		}
	}
	return last
}

// lastKnown returns their snapshot as of the last pull that stands, or else as it was sent.
func (d decider) lastKnown(ctx context.Context) (_ git.Snapshot, pulled bool) {
	for _, earlier := range slices.Backward(d.ledger.pullsFrom(d.there)) {
		if earlier.Outcome != offered && !earlier.undone(ctx, d.history) {
			return earlier.Theirs, true
		}
	}
	sent, _ := d.ledger.lastSend(d.to, d.there)
	return sent.Snapshot, false
}

// successor returns the commit that stands here in place of the one that was sent, or "" if that was not rewritten.
func (d decider) successor(ctx context.Context, sent send) string {
	h := d.history
	tip := h.Tip(ctx, cmp.Or(sent.From, "."))
	// The branch may have been renamed, or merged and deleted. If it is the copy's own, the pull makes it again.
	if tip == "" && !slices.Contains([]string{"", sent.Branch}, sent.From) || sent.Token == "" && d.askedBranch == "" {
		if h.CountNew(ctx, sent.Head, "--branches") > 0 {
			tip = h.Resolve(ctx, "HEAD")
		}
	}
	if tip == "" || h.Contains(ctx, tip, sent.Head) {
		return ""
	}
	return tip
}

// undone reports whether the user has undone p, which deletes its result's ref.
func (p pull) undone(ctx context.Context, h commitGraph) bool {
	if p.Expired {
		return p.Undone
	}
	return p.Result.ID != "" && h.Resolve(ctx, pullRefs{p.Number}.name(resultRef)) != p.Result.ID
}

// baseFinder works out from which snapshot both sides have gone on.
//
// That is the last agreement, less whatever of it this side has put away since. A merge
// takes all that the base has and this side lacks for deleted on purpose, which is wrong
// after git stash, or in another worktree.
type baseFinder struct {
	history history
	mine    local.Parts
	there   git.State
	// oldStash is the newest entry of the stash that cannot have any of the agreement's work.
	oldStash string
}

// findBase returns the zero value if the two sides have nothing in common.
func (d decider) findBase(ctx context.Context, mine local.Parts, last agreement) (local.Parts, error) {
	h, there := d.history, d.there
	f := baseFinder{h, mine, there, last.ownStash}
	shared := h.Shared(ctx, mine.Head, there.Head)
	if taken := last.taken; !h.Contains(ctx, shared, taken.Head) && (taken.Branch == there.Now.Branch || h.Contains(ctx, there.Head, taken.Head)) {
		shared = taken.Head
	}
	base, err := h.Read(ctx, last.theirs)
	switch {
	case err != nil && shared == "" && mine.Head != "" && there.Head != "":
		return local.Parts{}, nil
	case err != nil: // there was no agreement, or git has pruned it
		return f.commit(ctx, shared)
	case shared != base.Head && h.Contains(ctx, shared, base.Head):
		return f.advance(ctx, base, shared)
	}
	// After a merge by hand there is no such snapshot, and all has been committed.
	then, err := h.Read(ctx, last.mine)
	if err == nil && (last.pulled || d.askedBranch != "") && !h.Contains(ctx, mine.Head, then.Head) && !h.Contains(ctx, mine.Head, base.Head) {
		// Commits that were reset away come again, but never one that was sent from here and then rewritten.
		older := h.Shared(ctx, mine.Head, base.Head)
		if d.successor(ctx, last.sent) != "" && h.Contains(ctx, base.Head, last.sent.Head) {
			older = last.sent.Head
		}
		// The commits that were reset away may have been replayed ones. They stand for as many of theirs.
		if !h.Contains(ctx, then.Head, base.Head) && h.Contains(ctx, then.Head, mine.Head) {
			older = cmp.Or(h.Ancestor(ctx, base.Head, h.CountNew(ctx, then.Head, mine.Head)), older)
		}
		if f.lostCommits(ctx, older, base) && !h.Rewrote(ctx, then.Head) {
			return f.commit(ctx, older)
		}
	}
	if err == nil {
		if base, err = f.withoutPutAway(ctx, base, then.Committed); err != nil {
			return base, err
		}
	}
	return f.withUpstream(ctx, base)
}

// commit is the snapshot with nothing uncommitted.
func (f baseFinder) commit(ctx context.Context, id string) (local.Parts, error) {
	return f.history.Snapshot(ctx, f.there.Now.Branch, id, "", "")
}

// lostCommits reports whether this side has left behind the commits that base has on top of the commit from. After
// git reset, it has unless all their changes are still in the files; after further commits, unless any is.
func (f baseFinder) lostCommits(ctx context.Context, from string, base local.Parts) bool {
	older, err := f.commit(ctx, from)
	if err != nil {
		return false
	}
	lack := f.lacks(ctx, older.Files, base.Committed, older.Files)
	return lack.all || len(lack.files) > 0 && older.Head == f.mine.Head
}

// advance moves base on to a newer commit of theirs, which has come here by a branch or a
// forge. Its uncommitted work goes along if this side still has that.
func (f baseFinder) advance(ctx context.Context, base local.Parts, commit string) (local.Parts, error) {
	newer, err := f.commit(ctx, commit)
	if err != nil {
		return newer, err
	}
	files, err := f.history.MergeTrees(ctx, base.Committed, base.Files, newer.Files)
	if err != nil || files == newer.Files {
		return newer, nil // a conflict means that their commits have built on that work
	}
	if base, err = f.history.Snapshot(ctx, newer.Branch, commit, "", files); err != nil {
		return base, err
	}
	return f.withoutPutAway(ctx, base, base.Committed)
}

// withoutPutAway takes from base the uncommitted work that this side has put away: all
// of it, or a part that is in the stash. committed is this side's tree at that time.
func (f baseFinder) withoutPutAway(ctx context.Context, base local.Parts, committed string) (local.Parts, error) {
	lack := f.lacks(ctx, base.Committed, base.Files, committed)
	if lack.all {
		return f.commit(ctx, base.Head)
	}
	if lack.restored == "" || len(lack.files) == 0 || !f.history.StashHasAny(ctx, lack.files, f.oldStash) {
		return base, nil
	}
	rest, err := f.history.MergeTrees(ctx, lack.restored, f.mine.Files, base.Files)
	if err != nil {
		return f.commit(ctx, base.Head)
	}
	return f.history.Snapshot(ctx, base.Branch, base.Head, "", rest)
}

// withUpstream adds to base the commits that both sides have taken in since, as when each
// has merged main or rebased onto it, or one has cherry-picked from the other. A change to those on one side would
// otherwise be lost, or conflict.
func (f baseFinder) withUpstream(ctx context.Context, base local.Parts) (local.Parts, error) {
	h, files := f.history, base.Files
	for _, commit := range h.AllShared(ctx, f.mine.Head, f.there.Head) {
		if fork := h.Shared(ctx, base.Head, commit); fork != "" && fork != commit {
			// After a conflict, each side has resolved it, and the merge compares those.
			if merged, err := h.MergeTrees(ctx, fork+"^{tree}", files, commit+"^{tree}"); err == nil {
				files = merged
			}
		}
	}
	if mine, theirs := f.mine.Head, f.there.Head; mine != base.Head && theirs != base.Head && h.Contains(ctx, mine, base.Head) && h.Contains(ctx, theirs, base.Head) {
		for _, commit := range slices.Backward(h.Picked(ctx, mine, theirs)) {
			if merged, err := h.MergeTrees(ctx, h.Ancestor(ctx, commit, 1)+"^{tree}", files, commit+"^{tree}"); err == nil {
				files = merged
			}
		}
	}
	if files == base.Files {
		return base, nil
	}
	return h.Snapshot(ctx, base.Branch, base.Head, base.Staged, files)
}

// lack is what this side does not have of a change.
type lack struct {
	// files are those that lack some of it, and all means that every file of the change does.
	files []string
	all   bool
	// restored is this side's tree with the change, or "" if the two conflict.
	restored string
}

// lacks judges the change between two trees by merging it into this side. If that conflicts, a
// file lacks the change only if it is just as in the tree without.
func (f baseFinder) lacks(ctx context.Context, from, to, without string) (found lack) {
	h := f.history
	change, _ := h.Changed(ctx, from, to) // the trees have just been read
	if len(change) == 0 {
		return lack{}
	}
	if restored, err := h.MergeTrees(ctx, from, f.mine.Files, to); err == nil {
		found.restored = restored
		found.files, _ = h.Changed(ctx, f.mine.Files, restored)
	} else {
		differing, _ := h.Changed(ctx, without, f.mine.Files)
		found.files = local.Without(change, differing)
	}
	found.all = len(local.Without(change, found.files)) == 0
	return found
}
