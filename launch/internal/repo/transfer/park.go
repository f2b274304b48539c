package transfer

import (
	"context"
	"errors"
	"fmt"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/sshhop/shellword"
)

// park gives their commits to a branch that is not checked out, and leaves their
// uncommitted work under a ref.
func (p puller) park(ctx context.Context) (outcome, error) {
	if p.sync != nil {
		return "", p.setAside(ctx, p.Label+" is on the branch "+p.branch+", and this checkout cannot follow it there", "to bring its work to your branch: "+p.line("pull", "--apply"))
	}
	p.member.park()
	tip := p.Repo.History().Tip(ctx, p.branch)
	if p.there.Sent.ID == "" && !p.related(ctx, tip) {
		return "", p.unrelated()
	}
	// Switching to the branch will change the rules, and no later look would know today's.
	files, err := p.Repo.Outgoing().Files(ctx)
	if err == nil {
		err = p.Repo.IgnoreRules().Remember(ctx, files)
	}
	if err != nil {
		return "", err
	}
	head, err := p.parkedHead(ctx, tip)
	if why := whyUnmerged(err); why != "" && tip == "" {
		return offered, p.setAside(ctx, why, "to merge by hand, start with: "+shellword.Line([]string{"git", "switch", "--create", p.branch})+" && "+p.line("pull"))
	} else if why != "" {
		return offered, p.setAside(ctx, why, "to merge by hand, start with: "+p.switchAndPull(ctx, p.branch))
	}
	if errors.Is(err, errNotForward) {
		return p.refuseNotForward(ctx)
	} else if err != nil {
		return "", err
	}
	if head != tip {
		if folder, err := p.Repo.CheckoutOf(ctx, p.branch); err != nil {
			return "", err
		} else if folder != "" {
			return p.refuseCheckedOut(ctx, folder, head)
		}
	}

	if head == tip && p.theirs.Clean() {
		p.UI.Note(p.nothingNew())
		return parked, p.record(ctx, pull{Outcome: parked})
	}
	if p.dryRun {
		p.rehearseParked(ctx, tip, head)
		return parked, nil
	}
	var work string
	if p.theirs.Files != p.theirs.Committed {
		if work, err = p.workCommit(ctx, p.theirs, head); err != nil {
			return "", err
		}
	}
	refs, err := p.saveRefs(ctx, map[refName]string{branchRef: tip, resultRef: head, workRef: work})
	if err == nil {
		err = p.member.agree()
	}
	if err == nil && head != tip {
		err = p.Repo.History().Move(ctx, p.branch, tip, head)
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

// refuseCheckedOut saves their side, and says how it gets into the other worktree that has the branch checked out.
func (p puller) refuseCheckedOut(ctx context.Context, folder, head string) (outcome, error) {
	why := "the branch " + p.branch + " is checked out in " + folder
	if p.dryRun {
		return offered, p.setAside(ctx, why, "--apply takes the work to the branch that you are on")
	}
	refs, err := p.saveRefs(ctx, map[refName]string{workRef: head})
	if err != nil {
		return "", err
	}
	hint := "run dl pull there"
	// That worktree has a copy of its own, so a pull there would not read this one.
	if p.Branch == "" && p.there.Sent.ID != "" {
		hint = "to take their commits: " + shellword.Line([]string{"git", "-C", folder, "merge", refs.name(workRef)}) + " && " + p.line("pull")
	}
	return offered, refs.refuse(why, hint)
}

// rehearseParked says what park would do.
func (p puller) rehearseParked(ctx context.Context, tip, head string) {
	if tip == "" {
		p.UI.Note(fmt.Sprintf("would make the branch %s, with %s from %s", p.branch, count(p.Repo.History().CountNew(ctx, head, "HEAD"), "commit"), p.Label))
	} else if head != tip {
		p.UI.Note(fmt.Sprintf("the branch %s would gain %s from %s", p.branch, count(p.countBrought(ctx, tip, head), "commit"), p.Label))
		fault.WarnAll(p.UI, p.dropped(ctx, tip, head))
	}
	if !p.theirs.Clean() {
		p.UI.Note("would save the uncommitted work there under a ref; --apply takes it to the branch that you are on")
	}
}

func (p puller) reportParked(ctx context.Context, refs pullRefs, tip, head string) {
	switch {
	case head == tip:
	case tip == "":
		p.UI.Note(fmt.Sprintf("made the branch %s, with %s from %s", p.branch, count(p.Repo.History().CountNew(ctx, head, "HEAD"), "commit"), p.Label))
	default:
		p.UI.Note(fmt.Sprintf("the branch %s has gained %s from %s", p.branch, count(p.countBrought(ctx, tip, head), "commit"), p.Label))
		p.UI.Note(p.howToUndo())
		fault.WarnAll(p.UI, p.dropped(ctx, tip, head))
	}
	if p.theirs.Files != p.theirs.Committed {
		p.UI.Note("the uncommitted work there is in " + refs.name(workRef) + "; to have it as edits: " + p.switchAndPull(ctx, p.branch))
	}
}
