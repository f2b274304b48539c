package holder

import (
	"context"
	_ "embed"
	"path"
	"strings"
)

//go:embed checkout.sh
var checkoutScript string

// Checkout is the git checkout that a session's directory is in. It is the zero value for none.
type Checkout struct {
	// Repository is the main checkout's folder, if this one is a linked worktree.
	Repository string
	// Branch is empty for a detached head.
	Branch string
}

// dirLink is the symbolic link, in a session's folder, to the directory in which the session started.
const dirLink = "dir.v1"

// parseCheckout reads a checkout's git folder, and its file HEAD. The folder's path may start with the dirLink to dir.
func parseCheckout(dir, gitDir, head string) (c Checkout) {
	if rest, ok := strings.CutPrefix(gitDir, dirLink+"/"); ok {
		gitDir = path.Join(dir, rest)
	}
	// In a repository that keeps its refs in a table, the file names the branch ".invalid".
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok && branch != ".invalid" {
		c.Branch = branch
	}
	if worktrees := path.Dir(gitDir); path.Base(worktrees) == "worktrees" && path.Base(gitDir) != ".git" {
		c.Repository = strings.TrimSuffix(path.Dir(worktrees), "/.git")
	}
	return c
}

// GitStatus is how a checkout stood at one time.
type GitStatus struct {
	// Head is empty before the first commit, and Branch for a detached head.
	Head   string `json:"head"`
	Branch string `json:"branch"`
	// Changes says that there were edits or untracked files.
	Changes bool `json:"changes"`
}

// CompareCheckout returns the status of a session's checkout at the session's start,
// and now. Either is nil if it is not known, as outside a repository.
func (st *Store) CompareCheckout(ctx context.Context, s Session) (start, now *GitStatus, err error) {
	out, err := st.Run(ctx, st.driveCommand(nil, "compare_checkout", s.ID, s.Dir))
	before, after, _ := strings.Cut("\n"+out, "\nnow\n")
	return parseGitStatus(before), parseGitStatus(after), err
}

// parseGitStatus reads the output of git status --porcelain=v2 --branch.
func parseGitStatus(out string) *GitStatus {
	if !strings.Contains(out, "# branch.oid ") {
		return nil
	}
	var status GitStatus
	for line := range strings.SplitSeq(strings.TrimSpace(out), "\n") {
		if head, ok := strings.CutPrefix(line, "# branch.oid "); ok && head != "(initial)" {
			status.Head = head
		}
		if branch, ok := strings.CutPrefix(line, "# branch.head "); ok && branch != "(detached)" {
			status.Branch = branch
		}
		status.Changes = status.Changes || !strings.HasPrefix(line, "#")
	}
	return &status
}
