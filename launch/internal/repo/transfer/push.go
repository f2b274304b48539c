package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Push is Send for a copy that exists. It fails, and changes nothing, unless the copy gets all of the changes.
func (p Peer) Push(ctx context.Context, how Sending) error {
	arrival, err := sender{Peer: p, Sending: how}.send(ctx)
	p.noteAll(arrival.remarks)
	if err = cmp.Or(err, arrival.Behind); err == nil {
		if arrival.before != arrival.after || len(arrival.submodules) == 0 {
			p.UI.Note(p.pushSummary(ctx, arrival))
		}
		p.noteAll(arrival.submodules)
	}
	return err
}

func (p Peer) pushSummary(ctx context.Context, arrival Arrival) string {
	if arrival.before == arrival.after {
		return "no new commit or edit for " + p.Label
	}
	// The push is done, even if these fail.
	h := p.Repo.History()
	files, _ := h.Changed(ctx, arrival.before.ID, arrival.after.ID)
	text := fmt.Sprintf("pushed to %s: %s changed", p.Label, count(len(files), "file"))
	if arrival.commits > 0 {
		text = fmt.Sprintf("pushed to %s: %s, %s changed", p.Label, count(arrival.commits, "commit"), count(len(files), "file"))
	}
	if arrival.merged {
		text += ", merged with the work there"
	}
	return text
}

// update is what a send does to a copy.
//
// A copy that has work of its own gets what a pull would make of this checkout. Its record of what it was
// sent still names this side's snapshot. That is the next base, so the work there stays to be pulled.
type update struct {
	mine  upload
	there git.State
	// result is what the copy becomes. It is the zero value if nothing is delivered.
	result local.Parts
	// ahead means that the copy has work which this checkout lacks.
	ahead bool
	// keep are refs for what the merge takes out of the copy's history and index.
	keep []git.Ref
	// refusal says why the copy cannot have this side's changes.
	refusal error
}

func (u update) changesFiles() bool { return u.result.ID != "" && u.result.Snapshot != u.there.Now }

func (p sender) planUpdate(ctx context.Context, mine upload, there git.State, l ledger) (update, error) {
	whole, verdict, err := copyJudge{p.Peer}.checkCopy(ctx, mine, there, l)
	if mine.behindTip && verdict == hereAhead { // but to follow the checkout would take the agent's commits away
		verdict = onlyParked
	}
	u := update{mine: whole, there: there, ahead: verdict != hereAhead && verdict != inSync}
	switch {
	case err != nil || verdict == inSync || verdict == thereAhead && mine.contents.areIn(there):
		return u, err
	case verdict == hereAhead:
		u.result = whole.Parts
		if there.Now.ID != "" && there.Now.Branch != mine.Branch && p.newDecider(l, there).keepsBranch(ctx, mine) {
			u.result.Branch = there.Now.Branch
		}
		return u, nil
	}
	merged, err := p.planMerge(ctx, mine, there, l)
	if verdict == thereAhead && merged.refusal != nil { // no change is held back, and the contents can wait
		return u, err
	}
	// A new record would only make the ledger forget the pull that parked the work.
	if verdict == onlyParked && merged.refusal == nil && !merged.changesFiles() {
		return u, err
	}
	return merged, err
}

// keepsBranch reports whether the copy stays on its own branch, as it does if its work was applied to the one that is being sent.
func (d decider) keepsBranch(ctx context.Context, mine upload) bool {
	last := d.lastAgreement(ctx, mine.Head)
	return last.pulled && last.mine.ID != "" && last.mine.Branch == mine.from && last.theirs.Branch == d.there.Now.Branch
}

// planMerge plans the update for a copy when both sides have changed.
func (p sender) planMerge(ctx context.Context, mine upload, there git.State, l ledger) (update, error) {
	u := update{mine: mine, there: there, ahead: true}
	theirs, err := p.readCopy(ctx, &u.there, l)
	if err != nil {
		return u, err
	} else if u.there.Operation != "" {
		u.refusal = fault.New(fault.NoLaunch, "%s is in the middle of %s, so your changes cannot be merged there", p.Label, u.there.Operation).
			WithHint("let it finish there, and run this again" + p.orNoPush())
		return u, nil
	}
	if u.mine, err = (copyJudge{p.Peer}).withLeftOut(ctx, mine, u.there.Now); err != nil {
		return u, err
	}
	run := newPuller(p.Peer, l, u.there, p.Copies)
	run.theirs = theirs
	// A merge commit would come back with the next pull.
	if p.Repo.PullConfig(ctx).Style(mine.from) != local.ByMerge {
		run.style, run.pushes = local.ByRebase, true
	}
	last := run.lastAgreement(ctx, mine.Head)
	var ok bool
	if run.branch, ok = run.branchAfterPush(ctx, mine, last); !ok {
		u.refusal = fault.New(fault.NoLaunch, "%s has work that you have not pulled, and was last sent another branch than %s", p.Label, cmp.Or(mine.from, "this commit")).
			WithHint("bring that work here first, with: " + p.line("pull") + "; or send to a copy of its own, with another -b" + p.orNoPush())
		return u, nil
	}
	given, s, err := run.sidesOfPush(ctx, mine, last)
	if err != nil {
		return u, err
	}
	p.member.awaitSubmodules()
	result, err := run.merge(ctx, s)
	if why := whyUnmerged(err); why != "" {
		u.refusal = fault.New(fault.NoLaunch, "%s; nothing was changed on %s", why, p.Label).WithHint(p.howToMerge(ctx, mine) + p.orNoPush())
		return u, nil
	} else if err != nil {
		return u, err
	}
	if u.result, err = withSetAside(ctx, p.Repo.History(), result, s.theirs, theirs); err != nil {
		return u, err
	}
	u.mine.Parts = given
	u.keep, err = replacedBy(ctx, p.Repo.History(), u.result, theirs, s.base)
	return u, err
}

// readCopy returns the copy's snapshot, which it fetches if need be. The copy may have gone on by then, so it updates there.
func (p sender) readCopy(ctx context.Context, there *git.State, l ledger) (local.Parts, error) {
	h := p.Repo.History()
	theirs, err := h.Read(ctx, there.Now)
	if err != nil || p.Repo.Objects().CheckWhole(ctx, []string{there.Now.ID}) != nil {
		p.Checkout = nil
		later, _, err := p.fetch(ctx, l)
		if err != nil {
			return theirs, err
		} else if later.Token != there.Token {
			return theirs, &remote.Error{Code: git.Changed, Reason: "it changed meanwhile"}
		}
		there.Now, there.Operation, there.Stash = later.Now, later.Operation, later.Stash
		if theirs, err = h.Read(ctx, there.Now); err != nil {
			return theirs, err
		}
	}
	// What the copy's snapshot names is never sent to it, whatever it says that it lacks.
	there.Head, there.Has = theirs.Head, append(slices.Clip(there.Has), theirs.ID)
	return theirs, nil
}

// branchAfterPush returns the branch on which the copy is after a merge: this side's, unless the agent has switched.
// ok is false if this side has gone to another line of work, which must not be mixed into the agent's.
func (d decider) branchAfterPush(ctx context.Context, mine upload, last agreement) (branch string, ok bool) {
	theirs := d.there.Now.Branch
	sameLine := slices.Contains([]string{theirs, last.sent.From, last.mine.Branch}, mine.from)
	if branch = theirs; theirs == last.theirs.Branch && mine.Branch != last.mine.Branch && !sameLine {
		branch = mine.Branch
	}
	return branch, sameLine || d.history.Contains(ctx, mine.Head, last.sent.Head)
}

// sidesOfPush returns the sides that a pull would merge, and this side's snapshot as the next base is to have it.
func (p puller) sidesOfPush(ctx context.Context, mine upload, last agreement) (given local.Parts, s sides, err error) {
	if mine.isTip { // so the files on this disk have no part in it
		s = sides{mine: mine.Parts, sendable: mine.Parts, theirs: p.theirs}
		if s.base, err = p.findBase(ctx, mine.Parts, last); err == nil && s.base.ID == "" {
			err = p.unrelated()
		} else if err == nil {
			s, err = p.withoutMissingThere(ctx, s, last)
		}
		return mine.Parts, s, err
	}
	here := mine.sight
	here.Now = mine.Snapshot
	if s, err = p.readSides(ctx, here, last); err != nil {
		return given, s, err
	}
	given = s.mine
	s, err = p.reconcile(ctx, s, here, last)
	return given, s, err
}

// withSetAside gives a merge the copy's files that were kept out of it, such as those that are ignored here.
// merged is the copy's snapshot without them, and whole with them.
func withSetAside(ctx context.Context, h local.History, result, merged, whole local.Parts) (local.Parts, error) {
	var entries [2][]local.Entry
	for i, trees := range [][2]string{{merged.Staged, whole.Staged}, {merged.Files, whole.Files}} {
		differences, err := h.Differences(ctx, trees[0], trees[1])
		if err != nil {
			return result, err
		}
		for _, d := range differences {
			entries[i] = append(entries[i], d.To)
		}
	}
	return h.Edit(ctx, result, entries[0], entries[1])
}

// replacedBy returns refs for what would otherwise be nowhere in the copy after a merge: the commits
// that it has replayed, and files that were only staged. The landing itself saves the working files.
func replacedBy(ctx context.Context, h history, result, theirs, base local.Parts) (refs []git.Ref, _ error) {
	if !h.Contains(ctx, result.Head, theirs.Head) {
		refs = append(refs, git.Kept(theirs.Head))
	}
	if slices.Contains([]string{theirs.Committed, theirs.Files, base.Staged, result.Staged}, theirs.Staged) {
		return refs, nil
	}
	// It has no history, so no commit comes to count as pulled.
	staged, err := h.Snapshot(ctx, "", "", theirs.Staged, theirs.Staged)
	return append(refs, git.Kept(staged.ID)), err
}

// howToMerge is the next step after a conflict.
func (p sender) howToMerge(ctx context.Context, mine upload) string {
	next := p.line("pull")
	if p.member.isSubmodule() {
		p.Peer = p.member.family.members[0].Peer
	}
	if mine.isTip {
		next = p.switchAndPull(ctx, p.Branch)
	} else if mine.notCheckedOut {
		next = p.line("pull", "--apply")
	}
	return "merge here, starting with: " + next
}

func (p sender) orNoPush() string {
	if !p.mayMake {
		return ""
	}
	return "; or run in the copy as it is, with --no-push"
}
