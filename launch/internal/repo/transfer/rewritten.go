package transfer

import (
	"cmp"
	"context"
	"slices"

	"aid/launch/internal/repo/local"
)

// join returns the commit that has both sides' commits, and none that either side has rewritten since base.
// If only one side has rewritten, the other's new commits are replayed. tree is that of any merge commit, or "".
func (p puller) join(ctx context.Context, base local.Parts, mine, tree string) (head string, err error) {
	h, theirs := p.history, p.theirs.Head
	switch here, there := !h.Contains(ctx, mine, base.Head), p.wasRewrittenThere(ctx, base); {
	case theirs == base.Head:
		head = mine
	case mine == base.Head:
		head = theirs
	case here && !there:
		head, err = h.Replay(ctx, base.Head, theirs, mine)
	case there && !here:
		// A commit that has been pushed must keep its id.
		if h.CountNew(ctx, mine, base.Head, theirs) != h.CountNew(ctx, mine, base.Head, theirs, "--remotes") {
			return "", local.ErrTangled
		}
		head, err = h.Replay(ctx, base.Head, mine, theirs)
	case h.Contains(ctx, theirs, mine):
		head = theirs
	case h.Contains(ctx, mine, theirs):
		head = mine
	case here && there:
		return "", local.ErrTangled
	default:
		if tree == "" {
			tree, err = h.MergeCommits(ctx, mine, theirs)
		}
		if err == nil {
			head, err = h.CommitMerge(ctx, "Merge the work on "+p.Label, tree, mine, theirs)
		}
	}
	if err != nil {
		return "", err
	}
	return head, p.checkNoneReturns(ctx, mine, head)
}

// wasRewrittenThere reports whether their branch has lost base's commit. One that they made from an older commit has not.
func (p puller) wasRewrittenThere(ctx context.Context, base local.Parts) bool {
	return base.Branch == p.theirs.Branch && !p.history.Contains(ctx, p.theirs.Head, base.Head)
}

// checkNoneReturns fails with local.ErrTangled if moving a branch would bring back a commit that no branch here has any
// more: one that any send took, or one that a pull brought and that was then rewritten. The base knows only of the last of those.
func (p puller) checkNoneReturns(ctx context.Context, from, to string) error {
	var sent, pulled []string
	for _, s := range p.ledger.Sends {
		// A branch that was deleted here is made again.
		if s.From != "" && s.Copy == p.copyIn(p.ledger).Name && (from != "" || s.From != p.branch) {
			sent = append(sent, s.Head)
		}
	}
	for _, done := range p.ledger.Pulls {
		pulled = append(pulled, done.Theirs.ID)
	}
	if len(sent)+len(pulled) == 0 || from == to {
		return nil
	}
	h := p.history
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

// successor returns the commit that stands here in place of the one that was sent, or "" if that was not rewritten.
func (p Peer) successor(ctx context.Context, sent send) string {
	h := p.Repo.History()
	tip := h.Tip(ctx, cmp.Or(sent.From, "."))
	// The branch may have been renamed, or merged and deleted. If it is the copy's own, the pull makes it again.
	if tip == "" && !slices.Contains([]string{"", sent.Branch}, sent.From) || sent.Token == "" && p.Branch == "" {
		if h.CountNew(ctx, sent.Head, "--branches") > 0 {
			tip = h.Resolve(ctx, "HEAD")
		}
	}
	if tip == "" || h.Contains(ctx, tip, sent.Head) {
		return ""
	}
	return tip
}
