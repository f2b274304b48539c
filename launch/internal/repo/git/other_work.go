package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/remote"
)

// OtherKind is a kind of work that a pull does not bring.
type OtherKind string

// The kinds, as other_work.sh names them.
const (
	OtherCopy     OtherKind = "copy"
	OtherWorktree OtherKind = "worktree"
	OtherBranch   OtherKind = "branch"
	StashEntry    OtherKind = "stash"
	InSubmodule   OtherKind = "submodule"
	HiddenEdit    OtherKind = "hidden" // to a file that is marked skip-worktree or assume-unchanged
)

// OtherWork is something in a workspace that this machine may lack.
type OtherWork struct {
	Kind OtherKind
	// Commit holds the work, so a machine that has the commit has the work. It is "" for edits.
	Commit string
	// Age is that of a branch's or a stash entry's commit.
	Age time.Duration
	// Branch is that of a branch or a worktree, or the one that a copy was sent. It may be "".
	Branch string
	// Place is a copy's or a worktree's folder, a stash entry's name, or else a path in the checkout.
	Place string
}

// Surroundings are the repository of a checkout that was pulled, and the copies in that workspace.
type Surroundings struct {
	// Dir and Branch are what was pulled. Dir is "" if nothing was.
	Dir, Branch string
	// Copy is any copy of the user's repository, or the zero value if that was never sent.
	Copy Copy
}

var (
	otherFiles = slices.Concat(guardFiles, []string{"copy.sh", "other_work.sh"})

	otherWorkJob      = job{"other_work", otherFiles}
	otherCheckoutsJob = job{"other_checkouts", otherFiles}
)

// OtherWork looks at the checkout and its repository. more reports whether there are
// other worktrees or copies, which OtherCheckouts looks at.
func (s Surroundings) OtherWork(ctx context.Context, r remote.Runner) (found []OtherWork, more bool, err error) {
	out, err := remote.Output(ctx, r, otherWorkJob.command(s.args()...))
	return parseOtherWork(out), strings.Contains(out, "\ncheckouts\n"), err
}

// OtherCheckouts reads the files of the other worktrees and copies, which can be slow.
func (s Surroundings) OtherCheckouts(ctx context.Context, r remote.Runner) ([]OtherWork, error) {
	out, err := remote.Output(ctx, r, otherCheckoutsJob.command(s.args()...))
	return parseOtherWork(out), err
}

func (s Surroundings) args() []string { return append([]string{s.Dir, s.Branch}, s.Copy.args()...) }

// parseOtherWork reads the lines "other KIND COMMIT TIME BRANCH PLACE", in which any part
// after KIND may be empty. Times are by the workspace's clock, which an earlier line gives.
func parseOtherWork(out string) (found []OtherWork) {
	var now int64
	for key, text := range remote.Fields(out) {
		switch words := strings.SplitN(text, " ", 5); {
		case key == "clock":
			now, _ = strconv.ParseInt(text, 10, 64)
		case key == "other" && len(words) == 5:
			work := OtherWork{Kind: OtherKind(words[0]), Commit: objectID(words[1]), Branch: strings.TrimPrefix(words[3], "refs/heads/"), Place: words[4]}
			if then, err := strconv.ParseInt(words[2], 10, 64); err == nil {
				work.Age = time.Duration(now-then) * time.Second
			}
			found = append(found, work)
		}
	}
	for _, edit := range parseAnswer(out).removal.Unsaved {
		found = append(found, OtherWork{Kind: HiddenEdit, Place: edit.Item})
	}
	return found
}
