package local

import (
	"cmp"
	"context"
	"errors"
)

// ConflictError is a merge that is not clean.
type ConflictError struct {
	// Files may be empty, as when the conflict is over a folder's new name.
	Files []string
}

func (e *ConflictError) Error() string { return "the changes conflict" }

// ErrOldGit is the error for a git that can merge only in the checkout.
var ErrOldGit = errors.New("dl needs git 2.38 or later here to merge them")

// MergeTrees returns the tree with the changes from base to each of the others.
func (h History) MergeTrees(ctx context.Context, base, mine, theirs string) (string, error) {
	switch {
	case mine == base:
		return theirs, nil
	case theirs == base || theirs == mine:
		return mine, nil
	}
	// Before 2.40, git takes the base only from the commits' history.
	one, err1 := h.Change(ctx, base, mine)
	other, err2 := h.Change(ctx, base, theirs)
	if err := errors.Join(err1, err2); err != nil {
		return "", err
	}
	return h.MergeCommits(ctx, one, other)
}

// MergeCommits returns the tree that git merge would commit.
func (h History) MergeCommits(ctx context.Context, mine, theirs string) (string, error) {
	cmd := h.git.command(ctx, "merge-tree", "--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z", mine, theirs)
	out, err := outputOf(cmd)
	const conflict, usage = 1, 129
	switch words := splitNul(out); {
	case cmd.ProcessState.ExitCode() == usage:
		return "", ErrOldGit
	case len(words) == 0:
		return "", cmp.Or(err, errors.New("git merge-tree gave no tree"))
	case cmd.ProcessState.ExitCode() == conflict:
		return "", &ConflictError{Files: words[1:]}
	default:
		return words[0], err
	}
}
