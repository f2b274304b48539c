package transfer

import (
	"context"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// copyJudge tells whether a copy has work that was not pulled, and whether it lacks work from here.
// It gathers what decider.compare needs, which may take a fetch.
type copyJudge struct{ Peer }

// hasUnpulled reports whether the copy has work that this side lacks, or may have.
func (p copyJudge) hasUnpulled(ctx context.Context, mine upload, there git.State, l ledger) bool {
	_, verdict, err := p.checkCopy(ctx, mine, there, l)
	return err != nil || verdict != inSync && verdict != hereAhead
}

// checkCopy completes the upload for the copy as it is, and compares the two.
func (p copyJudge) checkCopy(ctx context.Context, mine upload, there git.State, l ledger) (upload, verdict, error) {
	if there.Now.ID == "" {
		return mine, hereAhead, nil
	}
	d := p.newDecider(l, there)
	whole, err := p.withLeftOut(ctx, mine, there.Now)
	if err == nil {
		verdict, err := d.compare(ctx, whole)
		return whole, verdict, err
	}
	// The repository lacks the copy's snapshot: that has new work, or git has pruned it.
	whole, err = p.withLeftOut(ctx, mine, d.lastAgreement(ctx, mine.Head).theirs)
	if err != nil {
		whole = mine
	}
	verdict, err := d.compare(ctx, whole)
	if err != nil || verdict != hereAhead {
		return whole, verdict, err
	}
	p.Checkout = nil
	if _, _, err := p.fetch(ctx, l); err != nil {
		return mine, verdict, err
	}
	whole, err = p.withLeftOut(ctx, mine, there.Now)
	return whole, verdict, err
}

// withLeftOut keeps a send from deleting the files of other that are left out here. The copy keeps
// an ignored one as ignored. It would not ignore one that stays home, so the snapshot gets other's version of that.
func (p copyJudge) withLeftOut(ctx context.Context, mine upload, other git.Snapshot) (_ upload, err error) {
	if mine.isTip {
		return mine, nil
	}
	entries, err := p.leftOut(ctx, other, mine.Parts)
	if err != nil {
		return mine, err
	}
	var frozen []local.Entry
	var known []string
	held := setOf(mine.held)
	for _, e := range entries {
		if !held[e.Path] {
			mine.ignored = append(mine.ignored, e)
		} else if frozen = append(frozen, e); p.Repo.HasBytes(e) {
			known = append(known, e.Path)
		}
	}
	mine.held = local.Without(mine.held, known)
	mine.Parts, err = p.Repo.History().Edit(ctx, mine.Parts, nil, frozen)
	return mine, err
}
