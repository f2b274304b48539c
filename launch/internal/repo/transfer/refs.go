package transfer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// refName is the last part of a ref that a pull makes.
type refName string

const (
	// These are snapshots.
	theirsRef refName = "theirs"
	mineRef   refName = "mine"
	resultRef refName = "result"
	undoneRef refName = "undone"
	// workRef is their HEAD, and on top of it a commit with their uncommitted work, if any.
	workRef refName = "work"
	// changesRef is one commit with all that they changed since the base.
	changesRef refName = "changes"
	// branchRef is where a branch that is not checked out was before.
	branchRef refName = "branch"
)

// pullRefs are the refs of one pull, under refs/dl-pull/NUMBER. dl never moves them, so a
// line that it printed stays good until they expire. Undoing the pull renames resultRef to undoneRef.
type pullRefs struct{ number int }

func (r pullRefs) name(last refName) string {
	return fmt.Sprintf("%s/%d/%s", local.PullRefs, r.number, last)
}

// numberOf returns the number of the pull that a ref belongs to, or else 0.
func numberOf(ref git.Ref) int {
	digits, _, _ := strings.Cut(strings.TrimPrefix(ref.Name, local.PullRefs+"/"), "/")
	number, _ := strconv.Atoi(digits)
	return number
}

// newestRefs returns the highest number that any of refs is under, or else 0.
func newestRefs(refs []git.Ref) (highest pullRefs) {
	for _, ref := range refs {
		highest.number = max(highest.number, numberOf(ref))
	}
	return highest
}

// refuse is the error for a pull that has only saved their side.
func (r pullRefs) refuse(why, hint string) error {
	return fault.New(fault.Failed, "%s; nothing was changed here, and their side is in %s", why, r.name(theirsRef)).WithHint(hint)
}

// saveRefs makes the refs for a pull: their snapshot, and those of more that are not "". A pull
// that finds all as an earlier one did has that one's refs.
func (p puller) saveRefs(ctx context.Context, more map[refName]string) (pullRefs, error) {
	wanted := map[refName]string{theirsRef: p.theirs.ID}
	maps.Copy(wanted, more)
	maps.DeleteFunc(wanted, func(_ refName, id string) bool { return id == "" })
	existing, err := p.Repo.History().Refs(ctx, local.PullRefs)
	if err != nil {
		return pullRefs{}, err
	}
	highest := newestRefs(existing)
	list := func(r pullRefs) (refs []git.Ref) {
		for name, id := range wanted {
			refs = append(refs, git.Ref{Name: r.name(name), ID: id})
		}
		return refs
	}
	undone := slices.ContainsFunc(existing, func(ref git.Ref) bool { return ref.Name == highest.name(undoneRef) })
	if !undone && !slices.ContainsFunc(list(highest), func(ref git.Ref) bool { return !slices.Contains(existing, ref) }) {
		return highest, nil
	}
	next := pullRefs{highest.number + 1}
	return next, p.Repo.History().Create(ctx, list(next))
}

// setAside saves their side, and returns the error that says why that is all.
func (p puller) setAside(ctx context.Context, why, hint string) error {
	if p.sync != nil {
		return fault.New(fault.Failed, "%s", why).WithHint(strings.TrimSuffix(hint, ", and pull again"))
	} else if p.dryRun {
		return fault.New(fault.Failed, "the pull would be refused: %s", why).WithHint(hint)
	}
	refs, err := p.saveRefs(ctx, nil)
	if err == nil {
		err = p.record(ctx, pull{Outcome: offered, Number: refs.number, Work: p.theirs.ID})
	}
	if err != nil {
		return err
	}
	return refs.refuse(why, hint)
}

// workCommit returns the commit for workRef, which is not in the history of head. So once
// it is, the user has merged it. The same work gives the same commit.
func (p puller) workCommit(ctx context.Context, work local.Parts, head string) (string, error) {
	h, candidates := p.Repo.History(), []string{work.Head}
	if work.Files != work.Committed {
		candidates = nil
	}
	for _, earlier := range p.ledger.pullsFrom(p.there) {
		if earlier.Theirs.ID == p.theirs.ID && earlier.Work == h.Resolve(ctx, pullRefs{earlier.Number}.name(workRef)) &&
			h.Contains(ctx, earlier.Work, work.Head) && h.CountNew(ctx, earlier.Work, work.Head) == 1 {
			candidates = append(candidates, earlier.Work)
		}
	}
	for _, commit := range candidates {
		if !h.Contains(ctx, head, commit) {
			return commit, nil
		}
	}
	return h.Commit(ctx, "Uncommitted work on "+p.Label, work.Files, work.Head)
}
