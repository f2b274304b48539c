package transfer

import (
	"cmp"
	"context"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
)

// Pulled says where a pull took its work from, and where that went.
type Pulled struct {
	// Top is the checkout there, or "" if it was not reached.
	Top string
	// Landed means that the user's checkout now has all of the work.
	Landed bool
}

// Pull brings the work there into the user's repository. Whatever it changes, it first
// saves under a ref. If it fails, it has changed no file and no branch.
func (p Peer) Pull(ctx context.Context) (Pulled, error) {
	pulled, err := fetchAndApply(ctx, p)
	return pulled, p.explain("pull from "+p.Label, err)
}

// puller is one pull, once the work there has been fetched.
type puller struct {
	Peer
	pullDecider
	// pipe reaches their checkout.
	pipe remote.Runner
}

func newPuller(p Peer, l ledger, there git.State, pipe remote.Runner) puller {
	return puller{Peer: p, pipe: pipe, pullDecider: pullDecider{
		decider: p.newDecider(l, there), worktrees: p.Repo,
		branch: cmp.Or(p.Branch, there.Now.Branch), mergeMessage: "Merge the work on " + p.Label,
	}}
}

func fetchAndApply(ctx context.Context, p Peer) (Pulled, error) {
	unlock, err := p.lock(ctx)
	if err != nil {
		return Pulled{}, err
	}
	defer unlock()
	l, err := readLedger(p.Repo)
	if err != nil {
		return Pulled{}, err
	}
	there, from, err := p.fetch(ctx, l)
	if err != nil {
		return Pulled{}, otherWorkFinder{p}.nameOtherCopies(ctx, err)
	}
	reportOtherWork := otherWorkFinder{p}.lookForOtherWork(ctx, from.pipe, from.source, there)
	defer func() {
		after, _ := readLedger(p.Repo) // it only decides how much is said
		reportOtherWork(after.savedMoreThan(l))
	}()
	run := newPuller(p, l, there, from.pipe)
	if err := run.fetchLFS(ctx); err != nil {
		return Pulled{}, err
	}
	if run.theirs, err = run.history.Read(ctx, there.Now); err != nil {
		return Pulled{}, err
	}
	run.there.Head = run.theirs.Head // as the objects have it

	var result outcome
	if err = run.vet(ctx); err == nil {
		result, err = run.apply(ctx)
	}
	if result != "" && p.Copies != nil && there.Sent.ID != "" && there.Now.ID != there.Sent.ID && there.Now.ID != there.Pulled {
		if err := p.copyIn(l).NotePulled(ctx, p.Copies, there.Now); err != nil {
			p.UI.Warn("cannot tell " + p.Label + " that its work is saved, so dl rm will refuse it until the next pull: " + err.Error())
		}
	}
	return Pulled{Top: there.Dir, Landed: result == landed}, err
}

// apply puts the work where it belongs. The outcome is "" if it is not safe here yet.
func (p puller) apply(ctx context.Context) (outcome, error) {
	switch p.earlyAction(ctx) {
	case doPark:
		return p.park(ctx)
	case doSetAsideBusyThere:
		return "", p.setAside(ctx, p.Label+" is in the middle of "+p.there.Operation, "let it finish there, and pull again")
	}
	here, err := p.settleAndLook(ctx)
	if err != nil {
		return "", err
	}
	last := p.lastAgreement(ctx, here.Head)
	s, err := p.readSides(ctx, here, last)
	if err != nil {
		return "", err
	}
	chosen := p.chooseAction(ctx, s, last, here.Operation)
	switch chosen {
	case doNothing:
		p.UI.Note(p.nothingNew())
		return landed, nil
	case doSetAsideBusyHere:
		return offered, p.setAside(ctx, "this checkout is in the middle of "+here.Operation, "finish or abort it, and pull again")
	case doPark:
		return p.park(ctx)
	}
	if s, err = p.reconcile(ctx, s, here, last); err != nil {
		return "", err
	} else if chosen == doOffer {
		return p.offer(ctx, s, p.Label+" is on no branch")
	}
	return p.land(ctx, s)
}

// land merges their work into the checkout.
func (p puller) land(ctx context.Context, s sides) (outcome, error) {
	mine := s.mine
	result, err := p.merge(ctx, s)
	if why := whyUnmerged(err); why != "" {
		return p.offer(ctx, s, why)
	} else if err == nil {
		err = p.checkNoneTracked(ctx, mine, result)
	}
	var refs pullRefs
	if err == nil {
		refs, err = p.saveRefs(ctx, map[refName]string{mineRef: mine.ID, resultRef: result.ID})
	}
	// Once the files may change, a signal must not keep that from being recorded and said.
	ctx = context.WithoutCancel(ctx)
	done := pull{Outcome: landed, Number: refs.number, Result: result.Snapshot}
	if err == nil && result.Snapshot != mine.Snapshot {
		var saved string
		var notes []string
		saved, notes, err = p.Repo.Change(ctx, mine.Snapshot, result.Snapshot, "")
		p.warnAll(notes)
		done.Undo = p.undoTo(mine.Snapshot, saved)
	}
	if remote.CodeOf(err) == git.InTheWay {
		return p.refuseInTheWay(ctx, err)
	} else if err != nil {
		return "", err
	}
	p.UI.Note(p.summary(ctx, mine, s.theirs, result))
	if result.Snapshot != mine.Snapshot {
		p.UI.Note("to undo that: " + p.line("pull", "--undo"))
	}
	if len(s.kept) > 0 {
		p.UI.Note("unchanged here, since only put away or ignored there: " + listFiles(s.kept))
	}
	if len(s.withheld) > 0 {
		p.UI.Warn("the changes there to " + listFiles(s.withheld) + " are only in " + refs.name(theirsRef) + ", since such a file here is ignored or stays home")
	}
	if len(s.carried) > 0 {
		p.UI.Note("left there, as carried files or like them: " + listFiles(s.carried))
	}
	if result.Branch == mine.Branch {
		p.warnAll(p.dropped(ctx, mine.Head, result.Head))
	}
	return landed, p.record(ctx, done)
}

func (p puller) record(ctx context.Context, done pull) error {
	done.Source, done.Theirs, done.Stash = sourceOf(p.there), p.theirs.Snapshot, newestStash(p.there)
	return recordPull(ctx, p.Repo, done)
}
