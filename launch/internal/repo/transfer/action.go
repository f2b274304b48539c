package transfer

import "context"

// action is what a pull does with the work that it has fetched.
type action string

const (
	// doNothing is for work that this side has already.
	doNothing action = "nothing"
	// doLand merges the work into the checkout, which may take that to their branch. If
	// the merge is not clean, the work is offered.
	doLand action = "land"
	// doPark gives their commits to a branch that is not checked out.
	doPark action = "park"
	// doOffer leaves the merge to the user, since they are on no branch.
	doOffer action = "offer"
	// These only save the work, since git is in the middle of an operation on that side.
	doSetAsideBusyThere action = "set aside, busy there"
	doSetAsideBusyHere  action = "set aside, busy here"
)

// mayFollow reports whether the pull may take the checkout to another branch. Only the checkout's own copy can lead it there.
func (d pullDecider) mayFollow() bool { return d.askedBranch == "" && d.there.Sent.ID != "" }

// earlyAction returns the action, or "" if that depends on the working files here, which are costly to look at.
func (d pullDecider) earlyAction(ctx context.Context) action {
	switch {
	case d.there.Operation != "":
		return doSetAsideBusyThere
	case !d.applies && !d.mayFollow() && d.branch != "" && d.branch != d.worktrees.Branch(ctx):
		return doPark
	}
	return ""
}

// chooseAction decides what earlyAction has not. operation is what git is in the middle of here, or "".
func (d pullDecider) chooseAction(ctx context.Context, s sides, last agreement, operation string) action {
	// What was only sent is never news, even if this side has put it away. What had been pulled before it was sent is.
	onlySent := !last.pulled && last.theirs == d.there.Now && (d.askedBranch == "" || d.applies && last.sent.From == d.branch) &&
		!d.mayHaveStashed(ctx, s.mine.Files, last)
	onBranch := s.mine.Branch == d.branch
	follows := d.mayFollow() && operation == "" && s.mine.Snapshot == last.theirs
	switch {
	case onlySent || onBranch && d.theirs.ID == s.base.ID:
		return doNothing
	case onBranch && operation != "":
		return doSetAsideBusyHere
	case onBranch || follows && (d.branch == "" || d.canSwitch(ctx)):
		return doLand
	case d.branch != "":
		return doPark
	}
	return doOffer
}

// canSwitch reports whether the checkout can go to their branch with no commit of it lost.
func (d pullDecider) canSwitch(ctx context.Context) bool {
	folder, err := d.worktrees.CheckoutOf(ctx, d.branch)
	return err == nil && folder == "" && d.history.Contains(ctx, d.theirs.Head, d.history.Tip(ctx, d.branch))
}
