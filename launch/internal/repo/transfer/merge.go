package transfer

import (
	"context"
	"errors"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// merge returns the snapshot with both sides' work: commits as commits, and edits as edits.
func (p puller) merge(ctx context.Context, base, mine local.Parts) (local.Parts, error) {
	h, theirs := p.history, p.theirs
	if theirs.Branch = p.branch; mine.ID == base.ID || mine.ID == theirs.ID {
		return theirs, nil
	}
	files, err := h.MergeTrees(ctx, base.Files, mine.Files, theirs.Files)
	if err != nil {
		return local.Parts{}, err
	}
	head, ok := p.laterHead(ctx, base.Head, mine.Head)
	switch {
	case ok:
	case mine.Clean() && theirs.Clean():
		// Unlike git's merge base, the base knows what both had before either committed it.
		head, err = p.commitMerge(ctx, files, mine.Head)
	default:
		head, err = p.mergeHeads(ctx, mine.Head)
	}
	if err != nil {
		return local.Parts{}, err
	}
	// What is staged is not worth a conflict. If it has one, it stays only under the pull's refs.
	var staged string
	if mine.Staged != mine.Committed || theirs.Staged != theirs.Committed {
		staged, _ = h.MergeTrees(ctx, base.Staged, mine.Staged, theirs.Staged)
	}
	return h.Snapshot(ctx, p.branch, head, staged, files)
}

// laterHead returns the one of mine and their head that has both sides' commits, if either has.
// A side that has not moved follows the other, even to an amended or a rebased commit.
func (p puller) laterHead(ctx context.Context, base, mine string) (_ string, ok bool) {
	switch theirs := p.theirs.Head; {
	case theirs == base:
		return mine, true
	case mine == base || p.history.Contains(ctx, theirs, mine):
		return theirs, true
	default:
		return mine, p.history.Contains(ctx, mine, theirs)
	}
}

// mergeHeads returns the commit that git merge would make of mine and their head.
func (p puller) mergeHeads(ctx context.Context, mine string) (string, error) {
	tree, err := p.history.MergeCommits(ctx, mine, p.theirs.Head)
	if err != nil {
		return "", err
	}
	return p.commitMerge(ctx, tree, mine)
}

func (p puller) commitMerge(ctx context.Context, tree, mine string) (string, error) {
	return p.history.CommitMerge(ctx, "Merge the work on "+p.Label, tree, mine, p.theirs.Head)
}

// whyUnmerged words an error that leaves the merge to the user. It is "" for any other.
func whyUnmerged(err error) string {
	conflict, ok := errors.AsType[*local.ConflictError](err)
	switch {
	case errors.Is(err, local.ErrOldGit):
		return "both sides have changed, and " + err.Error()
	case !ok:
		return ""
	case len(conflict.Files) == 0:
		return "both sides have changed, and the changes conflict"
	}
	return "both sides have changed " + git.FirstFew(conflict.Files)
}
