package transfer

import (
	"cmp"
	"context"
	"fmt"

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
		switchTo := shellword.Line([]string{"git", "switch", p.branch})
		return offered, p.setAsideFor(ctx, why, func(refs pullRefs) string {
			return "to merge by hand: " + switchTo + " && git merge " + refs.name(theirsRef) + "~2"
		})
	} else if err != nil {
		return "", err
	}
	if head != tip {
		if folder, err := p.Repo.CheckoutOf(ctx, p.branch); err != nil {
			return "", err
		} else if folder != "" {
			return offered, p.setAside(ctx, "the branch "+p.branch+" is checked out in "+folder, "run dl pull there")
		}
	}

	if head == tip && p.theirs.Clean() {
		p.UI.Note(p.nothingNew())
		return parked, p.recordParked(ctx, 0)
	}
	work, err := p.workCommit(ctx)
	if err != nil {
		return "", err
	}
	refs, err := p.keep(ctx, map[refName]string{branchRef: tip, workRef: work})
	if err == nil && head != tip {
		err = p.history.Move(ctx, p.branch, tip, head)
	}
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx) // the branch has moved
	p.reportParked(ctx, refs, tip, head)
	return parked, p.recordParked(ctx, refs.number)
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
	if p.last.Outcome == landed || p.last.Outcome == parked {
		known = p.last.Theirs
	}
	var base local.Parts
	if known.ID != "" && cmp.Or(p.Branch, known.Branch) == p.branch {
		base, _ = p.history.Read(ctx, known) // without it, a rewritten commit is merged instead
	}
	if head, ok := p.laterHead(ctx, base.Head, tip); ok {
		return head, nil
	}
	return p.mergeHeads(ctx, tip)
}

// recordParked records that their commits are in effect here, and their uncommitted work is not.
func (p puller) recordParked(ctx context.Context, number int) error {
	commits, err := p.history.Snapshot(ctx, p.theirs.Branch, p.theirs.Head, "", "")
	if err != nil {
		return err
	}
	// Nothing is new since a pull that landed, and that one has brought more.
	if p.last.Outcome == landed && p.last.Theirs == p.theirs.Snapshot {
		return nil
	}
	return p.record(ctx, pull{Outcome: parked, Number: number, After: commits.Snapshot})
}

func (p puller) reportParked(ctx context.Context, refs pullRefs, tip, head string) {
	switch {
	case head == tip:
	case tip == "":
		p.UI.Note(fmt.Sprintf("made the branch %s, with %s from %s", p.branch, count(p.history.CountNew(ctx, p.history.Resolve(ctx, "HEAD"), head), "commit"), p.Label))
	default:
		p.UI.Note(fmt.Sprintf("the branch %s has gained %s from %s", p.branch, count(p.history.CountNew(ctx, tip, p.theirs.Head), "commit"), p.Label))
		p.UI.Note("to undo that: " + shellword.Line([]string{"git", "branch", "--force", p.branch, refs.name(branchRef)}))
	}
	if !p.theirs.Clean() {
		p.UI.Note("the uncommitted work there is in " + refs.name(workRef) + "; to have it as edits: " + p.switchAndPull(p.branch))
	}
}
