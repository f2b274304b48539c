package transfer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// A pull's refs expire once its work is saved elsewhere, so that they do not clutter git log --all. Their commits
// move to the log of local.RetainedRef. So no mistake in that judgement can lose work, a base or an undo.

const (
	// keptPulls is how many of the latest pulls keep their refs in any case.
	keptPulls = 2
	// expireEvery is the number of pulls between two looks for refs that have expired.
	expireEvery = 4
)

// isExpiryDue reports whether the pulls that l has gained over an earlier ledger call for a look.
func (l ledger) isExpiryDue(earlier ledger) bool {
	highest := func(l ledger) (n int) {
		for _, done := range l.Pulls {
			n = max(n, done.Number)
		}
		return n
	}
	return highest(l)/expireEvery > highest(earlier)/expireEvery
}

// expireRefs removes the refs that have expired. If it is cut short, some only stay longer.
func (p Peer) expireRefs(ctx context.Context, l ledger) error {
	h := p.Repo.History()
	refs, err := h.Refs(ctx, local.PullRefs)
	if err != nil {
		return err
	}
	going, err := expiry{h, l}.choose(ctx, refs)
	if err != nil || len(going) == 0 {
		return err
	}
	retained, numbers := map[string]bool{}, map[int]bool{}
	for _, ref := range going {
		if numbers[numberOf(ref)] = true; !retained[ref.ID] {
			retained[ref.ID] = true
			if err := h.Retain(ctx, ref.ID, strings.TrimPrefix(ref.Name, "refs/")); err != nil {
				return err
			}
		}
	}
	err = updatePulls(ctx, p.Repo, func(done *pull) {
		if result := (git.Ref{Name: pullRefs{done.Number}.name(resultRef), ID: done.Result.ID}); numbers[done.Number] && !done.Expired {
			done.Expired, done.Undone = true, result.ID != "" && !slices.Contains(going, result)
		}
	})
	if err != nil {
		return err
	}
	return h.Delete(ctx, going)
}

// expiry decides which refs expire.
type expiry struct {
	history history
	ledger  ledger
}

// choose returns those of refs that go, in the order of their pulls.
func (e expiry) choose(ctx context.Context, refs []git.Ref) (going []git.Ref, _ error) {
	byNumber, lastOld := map[int][]git.Ref{}, newestRefs(refs).number-keptPulls
	for _, ref := range refs {
		if n := numberOf(ref); n > 0 && n <= lastOld {
			byNumber[n] = append(byNumber[n], ref)
		}
	}
	mine, err := e.latestFiles(ctx, lastOld)
	if err != nil {
		return nil, fmt.Errorf("cannot read the checkout's commit: %w", err)
	}
	for _, n := range slices.Sorted(maps.Keys(byNumber)) {
		// The refs that a removal has saved have no snapshot beside them, and stay.
		i := slices.IndexFunc(byNumber[n], func(ref git.Ref) bool { return ref.Name == pullRefs{n}.name(theirsRef) })
		if i >= 0 && e.isSavedElsewhere(ctx, n, byNumber[n][i].ID, mine) {
			going = append(going, byNumber[n]...)
		}
	}
	return going, nil
}

// latestFiles is the checkout as a pull after the number lastOld has left it, or else its commit.
func (e expiry) latestFiles(ctx context.Context, lastOld int) (local.Parts, error) {
	head := e.history.Resolve(ctx, "HEAD")
	for _, done := range slices.Backward(e.ledger.Pulls) {
		if done.Outcome == landed && done.Number > lastOld {
			if parts, err := e.history.Read(ctx, done.Result); err == nil && parts.Head == head && !done.undone(ctx, e.history) {
				return parts, nil
			}
			break
		}
	}
	return e.history.Snapshot(ctx, "", head, "", "")
}

// isSavedElsewhere reports whether the work of a pull, the snapshot id, is in a later pull, on a branch or in mine.
func (e expiry) isSavedElsewhere(ctx context.Context, number int, id string, mine local.Parts) bool {
	h := e.history
	var done pull // the zero value if a removal has saved the snapshot
	for i, record := range e.ledger.Pulls {
		if record.Number == number {
			if done = record; slices.ContainsFunc(e.ledger.Pulls[i+1:], func(later pull) bool { return e.supersedes(ctx, later, record) }) {
				return true
			}
		}
	}
	theirs, err := h.Read(ctx, git.Snapshot{ID: id})
	switch {
	case err != nil:
		return false
	case done.Work != "" && h.Contains(ctx, mine.Head, done.Work):
		return true
	}
	// from is the newest of their commits that is here. All after it must be in the files.
	from := theirs.Head
	if h.CountNew(ctx, from, "HEAD", "--branches", "--remotes") > 0 {
		from = h.Shared(ctx, mine.Head, from)
	}
	before := h.Tree(ctx, from)
	if done.Outcome == landed && !done.undone(ctx, h) {
		// The checkout had that work, so a conflict means that it has been built on.
		return len(baseFinder{history: h, mine: mine}.lacks(ctx, before, theirs.Files, before).files) == 0
	}
	return hasChange(ctx, h, mine.Files, before, theirs.Files)
}

// supersedes reports whether a later pull has taken a newer state of the same work at least as far.
func (e expiry) supersedes(ctx context.Context, later, earlier pull) bool {
	reach := []outcome{offered, parked, landed}
	return later.Number != 0 && later.Number != earlier.Number && !earlier.Final &&
		cmp.Or(later.From, later.Source) == cmp.Or(earlier.From, earlier.Source) &&
		slices.Index(reach, later.Outcome) >= slices.Index(reach, earlier.Outcome) && !later.undone(ctx, e.history)
}

// hasChange reports whether a tree has all of the change between two others.
func hasChange(ctx context.Context, h history, tree, from, to string) bool {
	merged, err := h.MergeTrees(ctx, from, tree, to)
	return err == nil && merged == tree
}
