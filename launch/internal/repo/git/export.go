package git

import (
	"context"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/remote"
)

var (
	exportFiles = slices.Concat(copyFiles, []string{"root.sh", "place.sh", "pack.sh", "export.sh"})

	workJob    = job{"export_work", exportFiles}
	changesJob = job{"export_changes", exportFiles}
)

// Source is a checkout in a workspace whose work can be read: a Copy, or a Worktree.
// A Worktree with no branch is the checkout in which the command runs.
type Source interface {
	// sourceArgs are the arguments of read_source, in export.sh.
	sourceArgs() []string
}

func (c Copy) sourceArgs() []string { return append([]string{"copy"}, c.args()...) }

func (w Worktree) sourceArgs() []string { return append([]string{"checkout"}, w.args()...) }

// Known is what this machine has of a history.
type Known struct {
	// Commits are some that it has, and Shallow those at which its history ends.
	Commits, Shallow []string
	// Partial means that it may lack the files of those commits.
	Partial bool
}

// args are the arguments of pack_beyond, in pack.sh.
func (k Known) args() []string {
	return append([]string{map[bool]string{true: "yes"}[k.Partial], strings.Join(k.Shallow, " ")}, k.Commits...)
}

// Store takes the pack that follows a job's answer.
type Store func(found State, pack io.Reader) error

// ReadWork takes a snapshot of a source, and gives store a pack of all that the
// snapshot, and the one that the source was sent, need beyond known.
func ReadWork(ctx context.Context, r remote.Runner, from Source, known Known, store Store) (State, error) {
	args := slices.Concat(from.sourceArgs(), known.args())
	return workJob.download(ctx, r, "", store, args...)
}

// ReadChanges finds the trees of a source as it is, and as it was sent or else as it branched.
// It gives store a pack of just the objects in which they differ. base, unless it is "", takes
// the place of what was sent. A branch is followed back to one of known, if there is such a commit.
func ReadChanges(ctx context.Context, r remote.Runner, from Source, base string, known []string, store Store) (State, error) {
	return changesJob.download(ctx, r, "", store, slices.Concat(from.sourceArgs(), []string{base}, known)...)
}
