package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/sshhop/shellword"
)

// park gives their commits to a branch that is not checked out, and leaves their
// uncommitted work under a ref.
func (p puller) park(ctx context.Context) (outcome, error) {
	tip := p.history.Tip(ctx, p.branch)
	if p.there.Sent.ID == "" && !p.related(ctx, tip) {
		return "", p.unrelated()
	}
	// Switching to the branch will change the rules, and no later look would know today's.
	files, err := p.Repo.Files(ctx)
	if err == nil {
		err = p.Repo.RememberRules(ctx, files)
	}
	if err != nil {
		return "", err
	}
	head, err := p.parkedHead(ctx, tip)
	if why := whyUnmerged(err); why != "" && tip == "" {
		return offered, p.setAside(ctx, why, "to merge by hand, start with: "+shellword.Line([]string{"git", "switch", "--create", p.branch})+" && "+p.line("pull"))
	} else if why != "" {
		return offered, p.setAside(ctx, why, "to merge by hand, start with: "+p.switchAndPull(ctx, p.branch))
	} else if err != nil {
		return "", err
	}
	if head != tip {
		if folder, err := p.Repo.CheckoutOf(ctx, p.branch); err != nil {
			return "", err
		} else if folder != "" {
			return p.leaveTo(ctx, folder, head)
		}
	}

	if head == tip && p.theirs.Clean() {
		p.UI.Note(p.nothingNew())
		return parked, p.record(ctx, pull{Outcome: parked})
	}
	var work string
	if p.theirs.Files != p.theirs.Committed {
		if work, err = p.workCommit(ctx, p.theirs, head); err != nil {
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
	done := pull{Outcome: parked, Number: refs.number, Result: git.Snapshot{ID: head}, Work: work}
	if tip != "" && tip != head {
		done.Undo = p.undoTo(git.Snapshot{ID: tip, Branch: p.branch}, "")
	}
	return parked, p.record(ctx, done)
}

// leaveTo saves their side, and says how it gets into the other worktree that has the branch checked out.
func (p puller) leaveTo(ctx context.Context, folder, head string) (outcome, error) {
	refs, err := p.keep(ctx, map[refName]string{workRef: head})
	if err != nil {
		return "", err
	}
	hint := "run dl pull there"
	// That worktree has a copy of its own, so a pull there would not read this one.
	if p.Branch == "" && p.there.Sent.ID != "" {
		hint = "to take their commits: " + shellword.Line([]string{"git", "-C", folder, "merge", refs.name(workRef)}) + " && " + p.line("pull")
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
	h, sent := p.history, p.lastAgreement(ctx, p.ledger, tip, p.there).sent
	// The base is what they last had of this branch, if that is known.
	known, pulled := p.lastKnown(ctx)
	var base local.Parts
	if known.Branch == p.theirs.Branch && (pulled || h.Contains(ctx, tip, sent.Head)) {
		base, _ = h.Read(ctx, known) // without it, the two are merged
	}
	successor := p.successor(ctx, sent)
	switch rewritten := successor != "" && !h.Contains(ctx, tip, sent.Head) && h.Contains(ctx, p.theirs.Head, sent.Head); {
	case rewritten && h.Contains(ctx, successor, tip):
		return p.join(ctx, local.Parts{Head: sent.Head}, successor, "")
	case rewritten && base.Head == "":
		base.Head = sent.Head
	case !rewritten && h.Contains(ctx, p.theirs.Head, tip):
		return p.theirs.Head, p.checkNoneReturns(ctx, tip, p.theirs.Head)
	}
	return p.join(ctx, base, tip, "")
}

// lastKnown returns their snapshot as of the last pull that stands, or else as it was sent.
func (p puller) lastKnown(ctx context.Context) (_ git.Snapshot, pulled bool) {
	for _, earlier := range slices.Backward(p.ledger.pullsFrom(p.there)) {
		if earlier.Outcome != offered && !earlier.undone(ctx, p.history) {
			return earlier.Theirs, true
		}
	}
	sent, _ := p.lastSend(p.ledger, p.there)
	return sent.Snapshot, false
}

func (p puller) reportParked(ctx context.Context, refs pullRefs, tip, head string) {
	switch {
	case head == tip:
	case tip == "":
		p.UI.Note(fmt.Sprintf("made the branch %s, with %s from %s", p.branch, count(p.history.CountNew(ctx, head, "HEAD"), "commit"), p.Label))
	default:
		p.UI.Note(fmt.Sprintf("the branch %s has gained %s from %s", p.branch, count(p.countBrought(ctx, tip, head), "commit"), p.Label))
		p.UI.Note("to undo that: " + p.line("pull", "--undo"))
		p.warnAll(p.dropped(ctx, tip, head))
	}
	if p.theirs.Files != p.theirs.Committed {
		p.UI.Note("the uncommitted work there is in " + refs.name(workRef) + "; to have it as edits: " + p.switchAndPull(ctx, p.branch))
	}
}
