package transfer

import (
	"cmp"
	"context"
	"fmt"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/shellword"
)

// park gives their commits to a branch that is not checked out, and leaves their
// uncommitted work under a ref.
func (p puller) park(ctx context.Context) (outcome, error) {
	tip := p.history.Tip(ctx, p.branch)
	if p.there.Sent.ID == "" && !p.related(ctx, tip) {
		return "", p.unrelated()
	}
	head, err := p.parkedHead(ctx, tip)
	if why := whyUnmerged(err); why != "" {
		return offered, p.setAside(ctx, why, "to merge by hand, start with: "+p.switchAndPull(ctx, p.branch))
	} else if err != nil {
		return "", err
	}
	if head != tip {
		if folder, err := p.Repo.CheckoutOf(ctx, p.branch); err != nil {
			return "", err
		} else if folder != "" {
			return p.leaveTo(ctx, folder)
		}
	}

	if head == tip && p.theirs.Clean() {
		p.UI.Note(p.nothingNew())
		return parked, p.record(ctx, pull{Outcome: parked})
	}
	var work string
	if p.theirs.Files != p.theirs.Committed {
		if work, err = p.workCommit(ctx, head); err != nil {
			return "", err
		}
	}
	refs, err := p.keep(ctx, map[refName]string{branchRef: tip, resultRef: head, workRef: work})
	if err == nil && head != tip {
		err = p.history.Move(ctx, p.branch, tip, head)
	}
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx) // the branch has moved
	p.reportParked(ctx, refs, tip, head)
	return parked, p.record(ctx, pull{Outcome: parked, Number: refs.number, Result: git.Snapshot{ID: head}, Work: work})
}

// leaveTo saves their side, and says how it gets into the other worktree that has the branch checked out.
func (p puller) leaveTo(ctx context.Context, folder string) (outcome, error) {
	refs, err := p.keep(ctx, nil)
	if err != nil {
		return "", err
	}
	hint := "run dl pull there"
	// That worktree has a copy of its own, so a pull there would not read this one.
	if p.Branch == "" && p.there.Sent.ID != "" {
		hint = "to take their commits: " + shellword.Line([]string{"git", "-C", folder, "merge", refs.name(theirsRef) + "~2"}) + " && " + p.line("pull")
	}
	return offered, refs.refuse("the branch "+p.branch+" is checked out in "+folder, hint)
}

// related reports whether their history meets that of the branch, or else of the checkout.
func (p puller) related(ctx context.Context, tip string) bool {
	mine := cmp.Or(tip, p.history.Resolve(ctx, "HEAD"))
	return mine == "" || p.theirs.Head == "" || p.history.Shared(ctx, mine, p.theirs.Head) != ""
}

// parkedHead returns the commit that has both the branch's commits and theirs.
func (p puller) parkedHead(ctx context.Context, tip string) (string, error) {
	if p.history.Contains(ctx, p.theirs.Head, tip) {
		return p.theirs.Head, nil
	}
	// The base is what they last had of this branch, if that is known.
	known := p.there.Sent
	for _, earlier := range p.ledger.pullsFrom(p.there) {
		if earlier.Outcome != offered && !earlier.undone(ctx, p.history) {
			known = earlier.Theirs
		}
	}
	var base local.Parts
	if known.Branch == p.theirs.Branch {
		base, _ = p.history.Read(ctx, known) // without it, a rewritten commit is merged instead
	}
	if head, ok := p.laterHead(ctx, base.Head, tip); ok {
		return head, nil
	}
	return p.mergeHeads(ctx, tip)
}

func (p puller) reportParked(ctx context.Context, refs pullRefs, tip, head string) {
	switch {
	case head == tip:
	case tip == "":
		p.UI.Note(fmt.Sprintf("made the branch %s, with %s from %s", p.branch, count(p.history.CountNew(ctx, p.history.Resolve(ctx, "HEAD"), head), "commit"), p.Label))
	default:
		p.UI.Note(fmt.Sprintf("the branch %s has gained %s from %s", p.branch, count(p.history.CountNew(ctx, tip, p.theirs.Head), "commit"), p.Label))
		p.UI.Note("to undo that: " + shellword.Line([]string{"git", "branch", "--force", p.branch, refs.name(branchRef)}) + refs.forgetResult())
		p.warnAll(p.dropped(ctx, tip, head))
	}
	if p.theirs.Files != p.theirs.Committed {
		p.UI.Note("the uncommitted work there is in " + refs.name(workRef) + "; to have it as edits: " + p.switchAndPull(ctx, p.branch))
	}
}
