package transfer

import (
	"context"
	"errors"
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// findBase returns the newest snapshot whose work both mine and there are known to have
// had. It is the zero value if the two have nothing in common. Only its Snapshot is set
// if this repository lacks it.
func findBase(ctx context.Context, h local.History, mine local.Parts, there git.State, last pull) (local.Parts, error) {
	base, known := local.Parts{Snapshot: there.Sent}, false
	for _, candidate := range []git.Snapshot{last.base(ctx, h, mine, there.Sent), there.Sent} {
		if candidate.ID == "" {
			continue
		}
		if parts, err := h.Read(ctx, candidate); err == nil {
			base, known = parts, true
			break
		}
	}
	if known && base.Head == there.Head || !known && base.ID != "" {
		return base, nil
	}
	// Their commits may have come here another way, as through a forge or a merge by hand.
	shared := h.Shared(ctx, mine.Head, there.Head)
	unrelated := shared == "" && mine.Head != "" && there.Head != ""
	if !known && !unrelated || known && shared != base.Head && h.Contains(ctx, shared, base.Head) {
		return h.Snapshot(ctx, there.Now.Branch, shared, "", "")
	}
	return base, nil
}

// base is the base that p has left, or the zero value if it has left none. That depends
// on what the user has done since, which mine shows.
func (p pull) base(ctx context.Context, h local.History, mine local.Parts, sent git.Snapshot) git.Snapshot {
	switch {
	case p.Outcome == "" || mine.Snapshot == sent && p.After.Branch == mine.Branch && p.After != sent:
		return git.Snapshot{}
	case p.Outcome == parked:
		return p.After
	case p.Outcome == offered && !h.Contains(ctx, mine.Head, p.Work), p.Outcome == landed && p.undone(ctx, h, mine):
		return p.Base
	default:
		return p.Theirs
	}
}

// undone reports whether the user has run p's line for undoing it, or has otherwise left
// nothing of what it brought, as git stash does. The work there is then to be pulled again.
func (p pull) undone(ctx context.Context, h local.History, mine local.Parts) bool {
	switch {
	case mine.Snapshot == p.After:
		return false
	case h.Resolve(ctx, pullRefs{p.Number}.name(resultRef)) != p.After.ID:
		return true
	case p.Before.ID == p.After.ID || mine.Branch != p.Before.Branch || mine.Branch != p.After.Branch:
		return false
	case mine.ID == p.Before.ID:
		return true
	}
	before, err1 := h.Read(ctx, p.Before)
	after, err2 := h.Read(ctx, p.After)
	brought, err3 := h.Changed(ctx, p.Before.ID, p.After.ID)
	changed, err4 := h.Changed(ctx, p.Before.ID, mine.ID)
	if errors.Join(err1, err2, err3, err4) != nil {
		return true // of the two answers, this one overwrites nothing
	}
	if len(brought) == 0 || after.Head != before.Head && h.Contains(ctx, mine.Head, after.Head) {
		return false
	}
	slices.Sort(changed)
	return !slices.ContainsFunc(brought, func(file string) bool {
		_, kept := slices.BinarySearch(changed, file)
		return kept
	})
}
