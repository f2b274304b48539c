package transfer

import (
	"context"
	"errors"

	"aid/launch/internal/repo/local"
)

// merge returns the snapshot with both sides' work: commits as commits, and edits as edits.
func (d pullDecider) merge(ctx context.Context, s sides) (local.Parts, error) {
	h, base, mine, theirs := d.history, s.base, s.mine, s.theirs
	if theirs.Branch = d.branch; mine.ID == base.ID || mine.ID == theirs.ID {
		if mine.Branch != d.branch { // the checkout leaves its branch as it is
			return theirs, d.checkNoneReturns(ctx, mine.Head, theirs.Head)
		}
		return theirs, d.checkMove(ctx, mine.Head, theirs.Head)
	}
	files, err := h.MergeTrees(ctx, base.Files, mine.Files, theirs.Files)
	if err != nil {
		return local.Parts{}, err
	}
	var tree string
	if mine.Clean() && theirs.Clean() && len(s.kept) == 0 {
		// Unlike git's merge base, the base knows what both had before either committed it.
		tree = files
	}
	head, err := d.join(ctx, base, mine.Head, tree)
	if err != nil {
		return local.Parts{}, err
	}
	// What is staged is not worth a conflict. If it has one, it stays only under the pull's refs.
	var staged string
	if mine.Staged != mine.Committed || theirs.Staged != theirs.Committed {
		staged, _ = h.MergeTrees(ctx, base.Staged, mine.Staged, theirs.Staged)
	}
	return h.Snapshot(ctx, d.branch, head, staged, files)
}

// whyUnmerged words an error that leaves the merge to the user. It is "" for any other.
func whyUnmerged(err error) string {
	conflict, ok := errors.AsType[*local.ConflictError](err)
	switch {
	case errors.Is(err, local.ErrOldGit):
		return "both sides have changed, and " + err.Error()
	case errors.Is(err, local.ErrTangled):
		return "the work there cannot be told apart from commits that were amended, rebased or dropped"
	case !ok:
		return ""
	case len(conflict.Files) == 0:
		return "both sides have changed, and the changes conflict"
	}
	return "both sides have changed " + listFiles(conflict.Files)
}
