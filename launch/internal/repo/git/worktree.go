package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"aid/launch/internal/devpod"
)

// Worktree is the worktree for one branch.
type Worktree struct {
	Branch string
	// Nested keeps it inside the repository's folder, which in a container is
	// the only one that outlives a rebuild.
	Nested bool
}

// Checkout is where a branch was found or put.
type Checkout struct {
	// Dir is the worktree's counterpart of the directory that the shell ran in.
	Dir  string
	Made bool
	// BranchedFrom is what the branch was started from, if it is a new one.
	BranchedFrom string
	// Notes are what the user would not expect.
	Notes []string
}

// Removal is the outcome of removing a worktree. It was removed unless it has Obstacles.
type Removal struct {
	Obstacles
	// Keeps is the branch that a refused worktree is on, which --force would leave.
	Keeps string
	// Left is a folder with the files that could not be deleted, if there are any.
	Left string
	// Notes are what the user would not expect.
	Notes []string
}

// Ensure finds or makes the worktree, and finishes one whose making was cut short.
func (w Worktree) Ensure(ctx context.Context, sh Shell) (Checkout, error) {
	answer, err := ensureJob.run(ctx, sh, w.args()...)
	return answer.checkout, err
}

// Folder is the folder that Remove would delete. It may not exist.
func (w Worktree) Folder(ctx context.Context, sh Shell) (string, error) {
	answer, err := findJob.run(ctx, sh, w.args()...)
	return answer.checkout.Dir, err
}

// Remove deletes the worktree. Without force, it spares one that is in use or
// that holds unsaved work.
func (w Worktree) Remove(ctx context.Context, sh Shell, force bool) (Removal, error) {
	job := removeJob
	if force {
		job = discardJob
	}
	answer, err := job.run(ctx, sh, w.args()...)
	return answer.removal, err
}

// args are the arguments of locate, in place.sh.
func (w Worktree) args() []string {
	// The hash keeps feat/x from feat-x, and from Feat/X where case is ignored.
	sum := sha256.Sum256([]byte(w.Branch))
	folder := devpod.FolderID(strings.ReplaceAll(w.Branch, "/", "-")) + "-" + hex.EncodeToString(sum[:3])
	place := "apart"
	if w.Nested {
		place = "nested"
	}
	return []string{w.Branch, folder, place}
}
