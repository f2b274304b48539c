// Package git holds the git work that is done inside a workspace, as POSIX
// shell, so that each job is one round trip wherever the workspace is.
package git

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"strings"

	"aid/launch/internal/devpod"
)

var (
	//go:embed git.sh
	jobs string
	//go:embed unsaved.sh
	guard string
)

// Shell runs an argv in the repository and returns its stdout.
type Shell func(ctx context.Context, argv ...string) (string, error)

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
	// Notes are what the user would not expect.
	Notes []string
}

// Ensure finds or makes the worktree.
func (w Worktree) Ensure(ctx context.Context, sh Shell) (Checkout, error) {
	answer, err := w.call(ctx, sh, "ensure")
	return Checkout{Dir: strings.Join(answer["dir"], ""), Made: answer["made"] != nil, Notes: answer["note"]}, err
}

// Remove deletes the worktree, unless it holds unsaved work, which it lists.
func (w Worktree) Remove(ctx context.Context, sh Shell, force bool) (unsaved []string, err error) {
	job := "remove"
	if force {
		job = "discard"
	}
	answer, err := w.call(ctx, sh, job)
	return answer["unsaved"], err
}

func (w Worktree) call(ctx context.Context, sh Shell, job string) (map[string][]string, error) {
	// The hash keeps feat/x from feat-x, and from Feat/X where case is ignored.
	sum := sha256.Sum256([]byte(w.Branch))
	folder := devpod.FolderID(strings.ReplaceAll(w.Branch, "/", "-")) + "-" + hex.EncodeToString(sum[:3])
	place := "apart"
	if w.Nested {
		place = "nested"
	}
	return call(ctx, sh, job, w.Branch, folder, place)
}

// Survey says how to look for unsaved work in a whole repository.
type Survey struct {
	// Dir is the repository, or empty for where the shell runs.
	Dir string
	// Outside means that the shell is not in the repository's container, so a
	// worktree that it cannot see may well exist, and no program that the
	// repository's config names may run.
	Outside bool
	// Stays means that the folder will not be deleted, so that commits with no
	// remote to go to are not at risk.
	Stays bool
}

// Unsaved lists the kinds of work in the repository that exist nowhere else.
func (s Survey) Unsaved(ctx context.Context, sh Shell) ([]string, error) {
	flag := map[bool]string{true: "yes"}
	answer, err := call(ctx, sh, "survey", s.Dir, flag[s.Outside], flag[s.Stays])
	return answer["unsaved"], err
}

// call runs one job of the script, which answers in lines of a key and a text.
func call(ctx context.Context, sh Shell, args ...string) (map[string][]string, error) {
	out, err := sh(ctx, append([]string{"sh", "-c", guard + jobs, "dl-git"}, args...)...)
	answer := make(map[string][]string)
	for line := range strings.Lines(out) {
		key, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		answer[key] = append(answer[key], text)
	}
	return answer, err
}
