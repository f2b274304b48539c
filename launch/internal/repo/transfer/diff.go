package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Diff puts into view what a pull would bring. With all, or for a repository that this checkout has nothing
// to do with, that is all that has changed there since it was sent, or else since it branched.
func (p Peer) Diff(ctx context.Context, view *local.View, all bool) (git.State, error) {
	changes, err := differ{p}.diffAll(ctx, view, all)
	return changes, p.explain("read the changes on "+p.Label, err)
}

// differ has the steps of Diff.
type differ struct{ Peer }

func (p differ) read(ctx context.Context, view *local.View, all bool) (changes git.State, err error) {
	l, err := readLedger(p.Repo)
	if err != nil {
		return changes, err
	}
	if all || p.Repo == nil {
		changes, err = p.readAll(ctx, view, l)
	} else {
		changes, err = p.readNew(ctx, view, l)
	}
	for _, folder := range changes.Nested {
		p.UI.Warn(folder + " is a repository of its own, and is not shown")
	}
	return changes, err
}

// readAll takes only the objects that differ, and adds none to the repository.
func (p differ) readAll(ctx context.Context, view *local.View, l ledger) (changes git.State, err error) {
	defer p.UI.Progress("reading the changes on " + p.Label)()
	var known []string
	if p.Repo != nil {
		known = p.Repo.Objects().Milestones(ctx, "HEAD")
		if p.Branch != "" {
			known = append(known, p.Repo.Objects().Milestones(ctx, "refs/heads/"+p.Branch)...)
		}
	}
	read := func(base string) error {
		return p.withSource(l, func(pipe remote.Runner, source git.Source) (err error) {
			changes, err = git.ReadChanges(ctx, pipe, source, base, known, func(there git.State, pack io.Reader) error {
				return view.Store(ctx, there, p.metered(pack))
			})
			return err
		})
	}
	if err = read(""); err == nil {
		// The base is the one that a pull would use, and not the one that the copy names.
		if sent, sure := l.lastSend(p.destination(l), changes); !sure {
			err = read(cmp.Or(sent.ID, p.Repo.History().Resolve(ctx, "HEAD"), changes.Sent.ID))
		}
	}
	fault.WarnAll(p.UI, changes.Notes)
	return changes, onSide("there", err)
}

// readNew reads the copy, or else the workspace's own checkout.
func (p differ) readNew(ctx context.Context, view *local.View, l ledger) (git.State, error) {
	inCopy, inCheckout := p, p
	inCopy.Checkout, inCheckout.Copies = nil, nil
	if p.Copies != nil && l.ID != "" {
		if changes, err := inCopy.rehearsePull(ctx, view, l); remote.CodeOf(err) != git.NoCopy {
			return changes, err
		}
	}
	// A pull would fetch the whole history of another project, so first see whether this is one.
	all, err := inCheckout.readAll(ctx, view, l)
	if err != nil || all.Format != p.Repo.Format || len(l.pullsFrom(all)) == 0 && !p.Repo.History().HasPath(ctx, all.Before, "") {
		return all, err
	}
	changes, err := inCheckout.rehearsePull(ctx, view, l)
	if errors.Is(err, errUnrelated) {
		return all, nil
	}
	return changes, err
}

// rehearsePull fetches as a pull does, and returns the two trees to compare.
func (p differ) rehearsePull(ctx context.Context, view *local.View, l ledger) (git.State, error) {
	run, _, err := p.fetchForPull(ctx, l, PullOptions{DryRun: true, Rebase: new(false)})
	if err != nil {
		return git.State{}, err
	}
	p.member.awaitSubmodules()
	from, to, err := run.incoming(ctx)
	if err != nil {
		return git.State{}, err
	}
	files := from.Files
	for _, upstream := range p.Repo.DefaultBranches(ctx) {
		if with := run.withCommitsOf(ctx, files, from.Head, to.Head, upstream.ID); with != files {
			files = with
			p.UI.Note("not shown: the commits of " + listFiles([]string{upstream.ShortName()}) + " that were taken in there, since this repository has them")
		}
	}
	run.there.Before, run.there.After = files, to.Files
	view.UseRepository()
	return run.there, nil
}

// incoming returns the checkout as it is and as a pull would leave it. If their work would not
// land there, it returns their side as this one last had it, and as it is.
func (p puller) incoming(ctx context.Context) (from, to local.Parts, err error) {
	if p.earlyAction(ctx) != "" {
		return p.sinceLastHad(ctx)
	}
	here, err := p.look()
	if remote.CodeOf(err) == git.TooLarge {
		return p.sinceLastHad(ctx)
	} else if err != nil {
		return from, to, err
	}
	last := p.lastAgreement(ctx, here.Head)
	s, err := p.readSides(ctx, here, last)
	if err != nil {
		return from, to, err
	}
	chosen := p.chooseAction(ctx, s, last, here.Operation)
	switch chosen {
	case doNothing:
		return s.mine, s.mine, nil
	case doPark:
		return p.sinceLastHad(ctx)
	}
	if s, err = p.reconcile(ctx, s, here, last); err != nil || chosen != doLand {
		return s.base, s.theirs, err
	}
	result, err := p.merge(ctx, s)
	if why := whyUnmerged(err); why != "" {
		p.UI.Warn("a pull would be refused, since " + why + "; these are the changes there")
		return s.base, s.theirs, nil
	}
	return s.mine, result, err
}

// sinceLastHad is incoming for work that stays out of the checkout.
func (p puller) sinceLastHad(ctx context.Context) (from, to local.Parts, err error) {
	d, h := p.pullDecider, p.history
	head, tip := h.Resolve(ctx, "HEAD"), h.Tip(ctx, cmp.Or(d.branch, "."))
	if from, err = h.Read(ctx, d.lastHad(ctx, head, tip)); err != nil { // there is none, or git has pruned it
		if !d.related(ctx, tip) {
			return from, to, p.unrelated()
		}
		if from, err = h.Snapshot(ctx, "", h.Shared(ctx, cmp.Or(tip, head), d.theirs.Head), "", ""); err != nil {
			return from, to, err
		}
	}
	for _, mine := range []string{tip, head} {
		from.Files = d.withCommitsOf(ctx, from.Files, from.Head, d.theirs.Head, mine)
	}
	return from, d.theirs, nil
}

// lastHad returns their snapshot as of the last pull whose work this side still has, or else as it was sent.
// head is the checkout's commit, and tip that of their branch here.
func (d pullDecider) lastHad(ctx context.Context, head, tip string) git.Snapshot {
	h := d.history
	has := func(commit string) bool { return h.Contains(ctx, tip, commit) || h.Contains(ctx, head, commit) }
	for _, done := range slices.Backward(d.ledger.pullsFrom(d.there)) {
		switch {
		case done.undone(ctx, h):
		case done.Outcome == landed,
			done.Outcome == offered && has(done.Work),
			done.Outcome == parked && done.Result.ID != "" && (has(done.Result.ID) || h.Rewrote(ctx, done.Result.ID)):
			return done.Theirs
		}
	}
	return d.lastAgreement(ctx, head).sent.Snapshot
}

// withCommitsOf adds to a tree the commits of other that the commit to has gained over the commit from.
// If they conflict with the tree, it stays as it is.
func (d decider) withCommitsOf(ctx context.Context, tree, from, to, other string) string {
	h := d.history
	gained := h.Shared(ctx, to, other)
	if fork := h.Shared(ctx, from, gained); fork != "" && fork != gained {
		if merged, err := h.MergeTrees(ctx, fork+"^{tree}", tree, gained+"^{tree}"); err == nil {
			tree = h.Tree(ctx, merged)
		}
	}
	return tree
}
