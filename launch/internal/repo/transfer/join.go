package transfer

import (
	"cmp"
	"context"
	"errors"

	"aid/launch/internal/repo/local"
)

// join returns the commit that has both sides' commits, and none that either side has rewritten since base.
// If only one side has rewritten, the other's new commits are replayed. tree is that of any merge commit, or "".
func (d pullDecider) join(ctx context.Context, base local.Parts, mine, tree string) (head string, err error) {
	h, theirs := d.history, d.theirs.Head
	switch here, there := !h.Contains(ctx, mine, base.Head), d.wasRewrittenThere(ctx, base); {
	case theirs == base.Head:
		head = mine
	case mine == base.Head:
		head = theirs
	case here && !there:
		head, err = h.Replay(ctx, base.Head, theirs, mine)
	case there && !here:
		if d.anyPushed(ctx, mine, base.Head) {
			return "", local.ErrTangled
		}
		head, err = h.Replay(ctx, base.Head, mine, theirs)
	case h.Contains(ctx, theirs, mine):
		head = theirs
	case h.Contains(ctx, mine, theirs):
		head = mine
	case here && there:
		return "", local.ErrTangled
	case d.style == local.OnlyForward:
		return "", errNotForward
	case d.style == local.ByRebase:
		head, err = d.rebase(ctx, mine)
	default:
		if head = d.withoutPicked(ctx, mine); head != "" {
			break
		}
		if tree == "" {
			tree, err = h.MergeCommits(ctx, mine, theirs)
		}
		if err == nil {
			head, err = h.CommitMerge(ctx, d.mergeMessage, tree, mine, theirs)
		}
	}
	if err != nil {
		return "", err
	}
	return head, d.checkMove(ctx, mine, head)
}

// errNotForward is the error for a pull that pull.ff=only forbids.
var errNotForward = errors.New("the two sides' commits have diverged, and your git config has pull.ff=only")

// rebase puts this side's own commits on top of theirs. If one of them has been pushed, it puts theirs on top instead.
func (d pullDecider) rebase(ctx context.Context, mine string) (string, error) {
	h, theirs := d.history, d.theirs.Head
	fork := h.Shared(ctx, mine, theirs)
	switch {
	case fork == "":
		return "", local.ErrTangled
	case d.pushes || d.anyPushed(ctx, mine, fork):
		return h.Replay(ctx, fork, theirs, mine)
	}
	return h.Replay(ctx, fork, mine, theirs)
}

// withoutPicked replays the rest of their commits on mine, if that has cherry-picked some. A merge
// would have those twice. It returns "" if there are none, or if the replay is not clean.
func (d pullDecider) withoutPicked(ctx context.Context, mine string) string {
	h, theirs := d.history, d.theirs.Head
	picked := h.Picked(ctx, mine, theirs)
	if len(picked) == 0 {
		return ""
	}
	// Starting after them avoids a conflict with what this side has built on them.
	from := picked[0]
	if h.CountNew(ctx, from, mine) != len(picked) {
		from = h.Shared(ctx, mine, theirs)
	}
	head, _ := h.Replay(ctx, from, theirs, mine)
	return head
}

// anyPushed reports whether a remote has one of this side's own commits since base. Such a commit must keep its id.
func (d pullDecider) anyPushed(ctx context.Context, mine, base string) bool {
	return d.history.CountNew(ctx, mine, base, d.theirs.Head) != d.history.CountNew(ctx, mine, base, d.theirs.Head, "--remotes")
}

// checkMove fails unless a branch may go from one commit to the other.
func (d pullDecider) checkMove(ctx context.Context, from, to string) error {
	if d.style == local.OnlyForward && !d.history.Contains(ctx, to, from) {
		return errNotForward
	}
	return d.checkNoneReturns(ctx, from, to)
}

// wasRewrittenThere reports whether their branch has lost base's commit. One that they made from an older commit has not.
func (d pullDecider) wasRewrittenThere(ctx context.Context, base local.Parts) bool {
	return base.Branch == d.theirs.Branch && !d.history.Contains(ctx, d.theirs.Head, base.Head)
}

// checkNoneReturns fails with local.ErrTangled if moving a branch would bring back a commit that no branch here has any
// more: one that any send took, or one that a pull brought and that was then rewritten. The base knows only of the last of those.
func (d pullDecider) checkNoneReturns(ctx context.Context, from, to string) error {
	var sent, pulled []string
	for _, s := range d.ledger.Sends {
		// A branch that was deleted here is made again.
		if s.From != "" && s.Copy == d.to.copyName && (from != "" || s.From != d.branch) {
			sent = append(sent, s.Head)
		}
	}
	for _, done := range d.ledger.Pulls {
		pulled = append(pulled, done.Theirs.ID)
	}
	if len(sent)+len(pulled) == 0 || from == to {
		return nil
	}
	h := d.history
	coming, err := h.Commits(ctx, []string{to}, from, "--branches", "--remotes")
	if err != nil || len(coming) == 0 {
		return err
	}
	returning := func(tips []string) ([]string, error) {
		gone, err := h.Commits(ctx, tips, "--branches", "HEAD")
		return local.Without(coming, local.Without(coming, gone)), err
	}
	ofSends, err1 := returning(sent)
	ofPulls, err2 := returning(pulled)
	if len(ofSends) > 0 || len(ofPulls) > 0 && h.Rewrote(ctx, ofPulls...) {
		return local.ErrTangled
	}
	return cmp.Or(err1, err2)
}

// related reports whether their history meets that of the branch, or else of the checkout.
func (d pullDecider) related(ctx context.Context, tip string) bool {
	mine := cmp.Or(tip, d.history.Resolve(ctx, "HEAD"))
	return mine == "" || d.theirs.Head == "" || d.history.Shared(ctx, mine, d.theirs.Head) != ""
}

// parkedHead returns the commit that has both the branch's commits and theirs.
func (d pullDecider) parkedHead(ctx context.Context, tip string) (string, error) {
	h, sent := d.history, d.lastAgreement(ctx, tip).sent
	// The base is what they last had of this branch, if that is known.
	known, pulled := d.lastKnown(ctx)
	var base local.Parts
	if known.Branch == d.theirs.Branch && (pulled || h.Contains(ctx, tip, sent.Head)) {
		base, _ = h.Read(ctx, known) // without it, the two are merged
	}
	successor := d.successor(ctx, sent)
	switch rewritten := successor != "" && !h.Contains(ctx, tip, sent.Head) && h.Contains(ctx, d.theirs.Head, sent.Head); {
	case rewritten && h.Contains(ctx, successor, tip):
		return d.join(ctx, local.Parts{Head: sent.Head}, successor, "")
	case rewritten && base.Head == "":
		base.Head = sent.Head
	case !rewritten && h.Contains(ctx, d.theirs.Head, tip):
		return d.theirs.Head, d.checkNoneReturns(ctx, tip, d.theirs.Head)
	case base.Head == "" && d.askedBranch != "" && d.ledger.onlyPulledTo(ctx, h, d.to, tip): // a push has replayed those commits there
		base.Head = tip
	}
	return d.join(ctx, base, tip, "")
}

// mustSquash reports whether a merge by hand has to take their changes as edits, since
// merging their commits would bring back a rewritten one.
func (d pullDecider) mustSquash(ctx context.Context, base local.Parts, mine string) bool {
	return !d.history.Contains(ctx, mine, base.Head) || d.wasRewrittenThere(ctx, base) || d.checkNoneReturns(ctx, mine, d.theirs.Head) != nil
}
