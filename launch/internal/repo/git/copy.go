package git

import (
	"context"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/remote"
)

// Copy is a workspace's copy of a checkout on this machine. It may not exist.
//
// A repository's copies lie side by side in copies.v1/REPOSITORY. Each is a repository
// of its own, so that agents cannot move each other's branches, and borrows the objects
// of .objects there. Its .git/dl.v1/sent names the snapshot that it was last sent, and
// its refs under refs/dl what this machine is known to have.
//
// A submodule's copy lies at its path in the superproject's, and its Name is that one's, a slash
// and the path. The copies of one submodule borrow from a store under .objects/modules.
type Copy struct {
	Repository, Name string
	// Nested keeps it inside the workspace's folder, as for a Worktree.
	Nested bool
}

var (
	copyFiles = slices.Concat(landFiles, []string{"copy.sh"})

	findCopyJob = job{"find_copy", []string{"copy.sh"}}
	pulledJob   = job{"note_pulled", []string{"snapshot.sh", "copy.sh"}}
	unpackJob   = job{"unpack_carried", slices.Concat(copyFiles, []string{"unpack.sh"})}
	openCopyJob = job{"open_copy", copyFiles}
)

// CopyOf returns the name of the user's repository if dir is in a copy of it, and otherwise "".
// A Repository is that name, a dash and an id.
func CopyOf(dir string) string {
	c, _ := CopyAround(dir)
	return c.Repository[:max(strings.LastIndexByte(c.Repository, '-'), 0)]
}

// CopyAround returns the copy that dir is in, and its folder. Both are empty if there is none.
func CopyAround(dir string) (_ Copy, top string) {
	const copies = "/copies.v1/"
	home, below, _ := strings.Cut(dir, copies)
	parts := strings.SplitN(below, "/", 3)
	if len(parts) < 2 {
		return Copy{}, ""
	}
	return Copy{Repository: parts[0], Name: parts[1]}, home + copies + parts[0] + "/" + parts[1]
}

// Kept is the ref with which a copy keeps a commit, and counts it as saved.
func Kept(commit string) Ref { return Ref{Name: "refs/dl/kept/" + commit, ID: commit} }

// args are the arguments of locate_copy, in copy.sh, and then more.
func (c Copy) args(more ...string) []string {
	return append([]string{c.Repository, c.Name, place(c.Nested)}, more...)
}

// Folder is the folder that Remove would delete. It may not exist.
func (c Copy) Folder(ctx context.Context, r remote.Runner) (string, error) {
	answer, err := findCopyJob.run(ctx, r, c.args()...)
	return answer.state.Dir, err
}

// Open returns the folder of a copy that exists, and gives it subdirectory.
func (c Copy) Open(ctx context.Context, r remote.Runner, subdirectory string) (State, error) {
	answer, err := openCopyJob.run(ctx, r, c.args(subdirectory)...)
	return answer.state, err
}

// NotePulled records that this machine has a snapshot of the copy.
func (c Copy) NotePulled(ctx context.Context, r remote.Runner, snapshot Snapshot) error {
	_, err := pulledJob.run(ctx, r, c.args(snapshot.ID)...)
	return err
}

// Unpack puts carried files into the copy, but for those that were changed there. The tar
// that write makes has them under files/, the rules by which the copy is to ignore them in
// exclude, and last an entry named end.
func (c Copy) Unpack(ctx context.Context, r remote.Runner, digest string, write func(io.Writer) error) (notes []string, err error) {
	text, err := unpackJob.feed(ctx, r, write, c.args(digest)...)
	return parseAnswer(text).state.Notes, err
}
