// Package local is the git repository on this machine that the user is in. [Open] finds the [Repository],
// which has a part for each job: [Outgoing], [IgnoreRules], [History], [Objects] and [LFSStore].
// It knows no workspace; package transfer does.
package local

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/watch"
)

// Repository is a checkout, which may be a linked worktree, and the repository behind it.
type Repository struct {
	git.Own
	// Top is the checkout's folder, and Subdirectory the way from there to the user's.
	Top, Subdirectory string
	// Common is the git folder that all of the repository's worktrees share.
	Common string
	// Format is as in git.State.
	Format string

	git  Git
	memo memo
	// Folding says which names the checkout's disk takes for one. It asks the disk once.
	Folding func() filename.Folding
}

// ErrNoCheckout is the cause of the error for a directory that is in none.
var ErrNoCheckout = errors.New("is not in a git checkout")

// Open finds the checkout around g's directory.
func Open(ctx context.Context, g Git) (*Repository, error) {
	outside := fault.New(fault.Usage, "%s %w", g.dir, ErrNoCheckout).WithHint("go to one, or make one with git init")
	// Verbs that need no checkout look for one too. On a Mac with no developer tools, git would open a dialog.
	if isOutsideGit(g.dir) {
		return nil, outside
	}
	out, err := g.with("LC_ALL=C").run(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format", "--show-prefix")
	switch {
	case err != nil && (strings.Contains(err.Error(), "not a git repository") || strings.Contains(err.Error(), "work tree")):
		return nil, outside
	case err != nil:
		return nil, fault.New(fault.NoLaunch, "git cannot read the repository at %s: %w", g.dir, err).WithHint("git status says more")
	}
	found := strings.Split(out, "\n")
	if len(found) != 5 {
		return nil, fault.New(fault.Usage, "the path %q has a line break", g.dir).WithHint("rename that folder")
	}
	r := &Repository{Top: found[0], Subdirectory: strings.TrimSuffix(found[4], "/"), Common: found[2], git: g}
	if !filepath.IsAbs(r.Common) {
		r.Common = filepath.Join(r.Top, r.Subdirectory, r.Common)
	}
	if found[3] != "sha1" {
		r.Format = found[3]
	}
	if r.git.dir = r.Top; r.Objects().IsPartial() {
		r.git.present = &sync.Map{}
	}
	r.Own = git.Own{Runner: remote.RunnerFunc(r.git.runJob), GitDir: found[1]}
	r.Folding = sync.OnceValue(func() filename.Folding { return filename.Probe(r.GitDir) })
	return r, nil
}

// isOutsideGit reports whether dir exists, and neither it nor a folder above it has a .git.
func isOutsideGit(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	return err == nil && filepath.IsAbs(dir) && localhost.CheckoutOf(dir) == ""
}

// Worktree is git's name for the checkout if it is a linked worktree, and otherwise "".
func (r *Repository) Worktree() string {
	if _, err := os.Stat(filepath.Join(r.GitDir, "commondir")); err != nil {
		return ""
	}
	return filepath.Base(r.GitDir)
}

// Branch is the one that is checked out, or "" if HEAD is detached.
func (r *Repository) Branch(ctx context.Context) string {
	ref, _ := r.git.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// CheckoutOf is the folder in which a branch is checked out or being rebased, or "".
func (r *Repository) CheckoutOf(ctx context.Context, branch string) (string, error) {
	out, err := r.git.run(ctx, "worktree", "list", "--porcelain")
	for i, entry := range strings.Split(out, "\n\n") {
		first, rest, _ := strings.Cut(entry, "\n")
		folder := strings.TrimPrefix(first, "worktree ")
		if strings.Contains(rest+"\n", "\nbranch refs/heads/"+branch+"\n") || r.rebases(ctx, folder, i == 0, branch) {
			return folder, nil
		}
	}
	return "", err
}

// rebases reports whether a worktree is rebasing a branch. Its HEAD is detached meanwhile.
func (r *Repository) rebases(ctx context.Context, folder string, isMain bool, branch string) bool {
	gitDir := r.Common
	if !isMain {
		gitDir, _ = r.git.run(ctx, "-C", folder, "rev-parse", "--absolute-git-dir")
	}
	return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(state string) bool {
		name, _ := os.ReadFile(filepath.Join(gitDir, state, "head-name"))
		return string(name) == "refs/heads/"+branch+"\n"
	})
}

// HasEdits reports whether git status would show anything.
func (r *Repository) HasEdits(ctx context.Context) bool {
	status, _ := r.git.run(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal")
	return status != ""
}

// IsSparse reports whether the checkout is a sparse one.
func (r *Repository) IsSparse(ctx context.Context) bool {
	sparse, _ := r.git.run(ctx, "config", "--bool", "core.sparseCheckout") // it fails if that is not set
	return sparse == "true"
}

// Watch is [watch.Checkout.Watch] for the checkout. also has the ignored files that count too.
func (r *Repository) Watch(ctx context.Context, also []string, changed func()) error {
	return watch.Checkout{Top: r.Top, Also: also, Git: r.git.path, Environ: r.git.environ}.Watch(ctx, changed)
}

// OwnPath is a path in dl's folder in the repository.
func (r *Repository) OwnPath(elements ...string) string {
	return filepath.Join(append([]string{r.Common, "dl.v1"}, elements...)...)
}

// History reads and adds to the repository's commits and refs.
func (r *Repository) History() History { return History{git: r.git, own: r.Own, memo: &r.memo} }

// HasFile reports whether the checkout has a file or a link at a path, with no link on the way to it.
func (r *Repository) HasFile(file string) bool {
	full := filepath.Join(r.Top, file)
	info, err := os.Lstat(full)
	if err != nil || info.IsDir() {
		return false
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(full))
	return folder == filepath.Dir(full)
}

// HasBytes reports whether a file of the checkout is just as an entry has it, with no filter.
func (r *Repository) HasBytes(e Entry) bool { return r.blobID(filepath.Join(r.Top, e.Path)) == e.ID }

// blobID is the id that a file or a link would have in the repository with no filter, or "".
func (r *Repository) blobID(file string) string {
	sum := sha1.New()
	if r.Format != "" {
		sum = sha256.New()
	}
	if target, err := os.Readlink(file); err == nil {
		fmt.Fprintf(sum, "blob %d\x00%s", len(target), target)
		return fmt.Sprintf("%x", sum.Sum(nil))
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	if _, err := io.Copy(sum, f); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
