package transfer

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// PullOptions are the flags of dl pull.
type PullOptions struct {
	// Rebase, unless it is nil, overrides the user's git config.
	Rebase *bool
	// Apply lands the work on the branch that is checked out here, whichever it was done on.
	Apply bool
	// DryRun says what would happen, and changes no file and no ref on either side.
	DryRun bool
	// Fetched, unless it is nil, is given the checkout's folder there once its work has arrived, and before that lands.
	Fetched func(top string)

	// sync is nil unless dl sync pulls.
	sync *Sync
}

func (o PullOptions) style(config local.PullConfig, branch string) local.PullStyle {
	switch {
	case o.Rebase == nil:
		return config.Style(branch)
	case *o.Rebase:
		return local.ByRebase
	}
	return local.ByMerge
}

// Pull brings the work there into the user's repository. Whatever it changes, it first
// saves under a ref. If it fails, it has changed no file and no branch. hasAll means that the checkout now has all of the work.
func (p Peer) Pull(ctx context.Context, options PullOptions) (hasAll bool, _ error) {
	hasAll, err := pullAll(ctx, p, options)
	return hasAll, p.explain("pull from "+p.Label, err)
}

// puller is one pull, once the work there has been fetched.
type puller struct {
	Peer
	pullDecider
	// pipe reaches their checkout.
	pipe   remote.Runner
	dryRun bool
	// sync is as in PullOptions.
	sync *Sync
	// ownStash is the newest entry of the stash here, as of the pull's start.
	ownStash string
	// look returns the checkout here, and tellSaved tells a copy that a ref here has its snapshot. Neither acts twice.
	look      func() (local.Sight, error)
	tellSaved func()
}

func newPuller(p Peer, l ledger, there git.State, pipe remote.Runner) puller {
	return puller{Peer: p, pipe: pipe, pullDecider: pullDecider{
		decider: p.newDecider(l, there), worktrees: p.Repo,
		branch: cmp.Or(p.Branch, there.Now.Branch), mergeMessage: "Merge the work on " + p.Label,
	}}
}

// fetchForPull fetches the work there, and meanwhile looks at this side if that is likely to be needed.
func (p Peer) fetchForPull(ctx context.Context, l ledger, options PullOptions) (puller, origin, error) {
	var (
		config        local.PullConfig
		branch, stash string
		aside         sync.WaitGroup
	)
	lookNow := func() (local.Sight, error) {
		if options.DryRun {
			here, err := p.Repo.Outgoing().Look(ctx)
			return here, onSide("here", err)
		}
		return p.settleAndLook(ctx)
	}
	look, started := sync.OnceValues(lookNow), time.Now()
	var looked time.Time
	aside.Go(func() { stash = newestOwnStash(ctx, p.Repo.History()) })
	aside.Go(func() {
		if config, branch = p.Repo.PullConfig(ctx), p.Repo.Branch(ctx); options.Apply || p.Branch == "" || p.Branch == branch {
			_, _ = look() // whoever needs the result gets the error too
		}
		looked = time.Now()
	})
	there, from, err := p.fetch(ctx, l)
	if aside.Wait(); err != nil {
		return puller{}, from, err
	}
	// During a long fetch the user has gone on working.
	if time.Since(looked) > max(time.Second, looked.Sub(started)) {
		look, branch = sync.OnceValues(lookNow), p.Repo.Branch(ctx)
	}
	run := newPuller(p, l, there, from.pipe)
	run.look, run.dryRun, run.applies = look, options.DryRun, options.Apply
	run.sync, run.ownStash = options.sync, stash
	if options.Apply {
		run.branch = branch
	}
	run.style = options.style(config, run.branch)
	run.theirs, err = run.history.Read(ctx, there.Now)
	run.there.Head = run.theirs.Head // as the objects have it
	return run, from, err
}

func fetchAndApply(ctx context.Context, p Peer, options PullOptions) (hasAll bool, _ error) {
	unlock, err := p.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	l, err := readLedger(p.Repo)
	if err != nil {
		return false, err
	}
	run, from, err := p.fetchForPull(ctx, l, options)
	if err != nil {
		return false, otherWorkFinder{p}.nameOtherCopies(ctx, err)
	}
	if run.sync == nil { // which tidies up for itself
		reportOtherWork := otherWorkFinder{p}.lookForOtherWork(ctx, from.pipe, from.source, run.there)
		defer func() {
			after, _ := readLedger(p.Repo) // it only decides how much is tidied and said
			if after.isExpiryDue(l) {
				if err := p.expireRefs(ctx, after); err != nil && ctx.Err() == nil {
					p.UI.Warn("cannot remove the refs of old pulls: " + err.Error())
				}
			}
			reportOtherWork(after.savedMoreThan(l))
		}()
	}
	if !run.dryRun {
		if err := run.fetchLFS(ctx); err != nil {
			return false, err
		}
		if options.Fetched != nil && !p.member.isSubmodule() {
			options.Fetched(run.there.Dir)
		}
	}
	// The round trip overlaps with the landing.
	var telling sync.WaitGroup
	defer telling.Wait()
	run.tellSaved = sync.OnceFunc(func() { telling.Go(func() { run.notePulled(ctx) }) })

	var result outcome
	if err = run.vet(ctx); err == nil {
		result, err = run.applyInFamily(ctx)
	}
	if run.dryRun {
		return false, err
	}
	if result == landed || result != "" && run.sync == nil {
		run.tellSaved()
	}
	return result == landed, err
}

// notePulled tells a copy that this machine has its snapshot, for the checks that run there alone.
func (p puller) notePulled(ctx context.Context) {
	there := p.there
	if p.Copies == nil || there.Sent.ID == "" || there.Now.ID == there.Sent.ID || there.Now.ID == there.Pulled {
		return
	}
	if err := p.copyIn(p.ledger).NotePulled(ctx, p.Copies, there.Now); err != nil {
		p.UI.Warn("cannot tell " + p.Label + " that its work is saved: " + err.Error())
	}
}

// apply puts the work where it belongs. The outcome is "" if it is not safe here yet.
func (p puller) apply(ctx context.Context) (outcome, error) {
	switch p.earlyAction(ctx) {
	case doPark:
		return p.park(ctx)
	case doSetAsideBusyThere:
		return "", p.setAside(ctx, p.Label+" is in the middle of "+p.there.Operation, "let it finish there, and pull again")
	}
	here, err := p.look()
	if err != nil {
		return "", err
	}
	last := p.lastAgreement(ctx, here.Head)
	s, err := p.readSides(ctx, here, last)
	if err != nil {
		return "", err
	}
	chosen := p.chooseAction(ctx, s, last, here.Operation)
	if chosen == doPark && p.member.isSubmodule() && s.mine.Branch == "" {
		// A detached submodule follows its superproject, whatever branch they have made in it.
		p.branch = ""
		chosen = p.chooseAction(ctx, s, last, here.Operation)
	}
	switch chosen {
	case doNothing:
		if p.sync == nil {
			p.UI.Note(p.nothingNew())
		}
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
	} else if errors.Is(err, errNotForward) {
		return p.refuseNotForward(ctx)
	} else if err == nil {
		if err := p.refuseClash(ctx, mine, mine.Files, result.Files); err != nil {
			return offered, err
		}
		err = p.checkNoneTracked(ctx, mine, result)
	}
	if err == nil && p.dryRun {
		return p.rehearse(ctx, s, result)
	}
	var refs pullRefs
	if err == nil {
		refs, err = p.saveRefs(ctx, map[refName]string{mineRef: mine.ID, resultRef: result.ID})
	}
	// Once the files may change, a signal must not keep that from being recorded and said.
	ctx = context.WithoutCancel(ctx)
	done := pull{Outcome: landed, Number: refs.number, Result: result.Snapshot, Kept: s.withKept}
	if err == nil && result.Snapshot != mine.Snapshot {
		var saved string
		var notes []string
		p.tellSaved()
		saved, notes, err = p.change(ctx, mine.Snapshot, result.Snapshot, "")
		fault.WarnAll(p.UI, notes)
		done.Undo = p.undoTo(mine.Snapshot, saved)
	}
	if remote.CodeOf(err) == git.InTheWay {
		return p.refuseInTheWay(ctx, err)
	} else if err != nil {
		return "", err
	}
	switch summary, changed := p.summary(ctx, mine, s.theirs, result), result.Snapshot != mine.Snapshot; {
	case p.sync == nil && changed:
		p.noteAll([]string{summary, p.howToUndo()})
	case p.sync == nil:
		p.UI.Note(summary)
	case changed:
		p.sync.pulled(p.member, summary, result.Snapshot)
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
		fault.WarnAll(p.UI, p.dropped(ctx, mine.Head, result.Head))
	}
	return landed, p.record(ctx, done)
}

// rehearse says what landing the result would do.
func (p puller) rehearse(ctx context.Context, s sides, result local.Parts) (outcome, error) {
	if err := p.Repo.CheckWay(ctx, s.mine.Snapshot, result.Snapshot); remote.CodeOf(err) == git.InTheWay {
		return p.refuseInTheWay(ctx, err)
	} else if err != nil {
		return "", err
	}
	changes, err := p.Repo.History().Differences(ctx, s.mine.Files, result.Files)
	p.UI.Note(p.summary(ctx, s.mine, s.theirs, result) + listChanges(changes))
	if result.Branch == s.mine.Branch {
		fault.WarnAll(p.UI, p.dropped(ctx, s.mine.Head, result.Head))
	}
	return landed, err
}

func (p puller) record(ctx context.Context, done pull) error {
	if p.dryRun {
		return nil
	}
	done.Source, done.Theirs, done.Stash = sourceOf(p.there), p.theirs.Snapshot, newestStash(p.there)
	done.OwnStash = p.ownStash
	if p.there.Sent.ID != "" {
		done.From = p.to.String()
	}
	if p.sync != nil {
		done.Synced = p.Label
	}
	return recordPull(ctx, p.Repo, done)
}
