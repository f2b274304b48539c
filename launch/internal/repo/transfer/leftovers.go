package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// The guard in a copy lists all that no ref of dl's there vouches for. Whether the changes
// in a stash entry or in a stray commit are saved in another form is judged here.

// saveLeftovers returns the commits among unsaved that the guard may let go, having stored them here. It
// returns none if anything else is in the way. holders are the snapshots that count as saved.
func (p remover) saveLeftovers(ctx context.Context, there git.State, unsaved []git.Work, holders []local.Parts) ([]string, error) {
	h := p.Repo.History()
	ids := leftoverIDs(unsaved, there.Stash)
	if len(ids) == 0 {
		return nil, nil
	}
	var refs []git.Ref
	for _, id := range ids {
		refs = append(refs, git.Ref{ID: id})
	}
	if p.fetchObjects(ctx, there.Dir, refs) != nil {
		return nil, nil // as for a commit of a nested repository; the guard's refusal stands
	}
	judge := leftoverJudge{h, there.Head, holders}
	var saved []string
	for i, id := range ids {
		commit := h.Ancestor(ctx, id+"^{commit}", 0)
		switch {
		case commit == "":
			return nil, nil
		case slices.ContainsFunc(saved, func(newer string) bool { return !slices.Contains(there.Stash, newer) && h.Contains(ctx, newer, commit) }):
		case unsaved[i].Kind == git.Stash && judge.hasStash(ctx, commit), unsaved[i].Kind != git.Stash && judge.hasCommit(ctx, commit):
			saved = append(saved, commit)
		default:
			return nil, nil
		}
	}
	if p.trial != nil {
		return saved, nil
	}
	for _, commit := range saved {
		if err := h.Retain(ctx, commit, "left in "+p.Label); err != nil {
			return nil, err
		}
	}
	return saved, nil
}

// leftoverIDs returns the commit of each item, perhaps abbreviated, or nil if one is no commit or stash entry.
func leftoverIDs(unsaved []git.Work, stash []string) (ids []string) {
	for _, work := range unsaved {
		id, _, _ := strings.Cut(work.Item, " ")
		var n int
		if _, err := fmt.Sscanf(id, "stash@{%d}", &n); work.Kind == git.Stash && err == nil && n >= 0 && n < len(stash) {
			id = stash[n]
		} else if work.Kind != git.Commits && work.Kind != git.Reflog || id == "" || strings.Trim(id, "0123456789abcdef") != "" {
			return nil
		}
		ids = append(ids, id)
	}
	return ids
}

// leftoverJudge tells whether a snapshot that is saved has all of the changes of a commit.
type leftoverJudge struct {
	history local.History
	// head is the copy's commit.
	head    string
	holders []local.Parts
}

// hasCommit judges all that a commit has changed since it left the copy's branch, as after a squash or a cherry-pick.
func (j leftoverJudge) hasCommit(ctx context.Context, commit string) bool {
	h := j.history
	fork := h.Shared(ctx, j.head, commit)
	from, to := h.Tree(ctx, fork), h.Tree(ctx, commit)
	// A commit that changes nothing is there for its message.
	return from != to && j.has(ctx, fork, from, to)
}

// hasStash judges an entry's working files and its untracked ones.
func (j leftoverJudge) hasStash(ctx context.Context, entry string) bool {
	h := j.history
	parent, untracked := h.Ancestor(ctx, entry, 1), h.Tree(ctx, entry+"^3")
	return h.Contains(ctx, j.head, parent) && j.has(ctx, parent, h.Tree(ctx, parent), h.Tree(ctx, entry)) &&
		(untracked == "" || j.has(ctx, parent, h.Tree(ctx, ""), untracked))
}

// has looks for a change in the holders, and in the copy's first commits after since: later ones may have built on it.
func (j leftoverJudge) has(ctx context.Context, since, from, to string) bool {
	h := j.history
	if slices.ContainsFunc(j.holders, func(p local.Parts) bool { return hasChange(ctx, h, p.Files, from, to) }) {
		return true
	}
	commits, _ := h.Commits(ctx, []string{j.head}, since) // without them, the removal is refused
	return slices.ContainsFunc(newest(commits, 20), func(commit string) bool { return hasChange(ctx, h, h.Tree(ctx, commit), from, to) })
}
