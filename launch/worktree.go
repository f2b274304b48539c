package launch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path"
	"strings"

	"aid/launch/internal/child"
	"aid/launch/internal/fault"
	"aid/launch/internal/git"
	"aid/sshhop"
)

func (j *job) gitWorktree() git.Worktree {
	return git.Worktree{Branch: j.branch(), Nested: j.ws.pod != nil}
}

// inRepository runs a git job where the launch would start. A relative --cwd
// that only the branch has is no obstacle: it comes back as rest.
func (j *job) inRepository(run func(git.Shell) error) (rest string, err error) {
	err = run(j.shell(j.startDirs()))
	if cwd := j.Flags.Cwd; stageOf(err) == sshhop.StageDir && cwd != "" && !path.IsAbs(cwd) && cwd[0] != '~' {
		return cwd, run(j.shell(j.dirs(j.ws.Dir)))
	}
	return "", err
}

// enterWorktree finds or makes the worktree for --branch.
func (j *job) enterWorktree(ctx context.Context) error {
	j.markInUse(ctx, j.worktreeFile(ctx))
	var checkout git.Checkout
	rest, err := j.inRepository(func(sh git.Shell) error {
		return j.slowly("preparing the worktree for "+j.branch(), func() (err error) {
			checkout, err = j.gitWorktree().Ensure(ctx, sh)
			return err
		})
	})
	if err != nil {
		return j.worktreeError("make", err)
	}
	for _, note := range checkout.Notes {
		j.UI.Warn(note)
	}
	j.worktree, j.madeWorktree = nonEmpty(checkout.Dir, rest), checkout.Made
	return nil
}

// removeWorktree removes the worktree for --branch, and its saved variables.
func (j *job) removeWorktree(ctx context.Context, force bool) error {
	// The caller's own directory may be in the worktree, so look before it goes.
	place, err := j.savedPlace(ctx)
	if err != nil {
		return err
	}
	account, err := j.readSaved(ctx, place)
	if err != nil {
		return err
	}
	var unsaved []string
	_, err = j.inRepository(func(sh git.Shell) error {
		return j.slowly("removing the worktree for "+j.branch(), func() (err error) {
			unsaved, err = j.gitWorktree().Remove(ctx, sh, force)
			return err
		})
	})
	switch {
	case err != nil:
		return j.worktreeError("remove", err)
	case len(unsaved) > 0:
		return j.unsavedError(unsaved)
	case len(account.Get(place.branch)) == 0:
		return nil
	}
	return place.change(ctx, func(env map[string]string) { clear(env) })
}

func (j *job) worktreeError(verb string, err error) error {
	failure, ok := errors.AsType[*child.RunError](err)
	if !ok {
		return err
	}
	hint := "git branch --all and git worktree list, run there, show what the repository has"
	switch {
	case strings.Contains(failure.Stderr, "not a git repository"):
		hint = "name a repository, as in host:src/api or with --cwd"
	case strings.Contains(failure.Stderr, "no longer knows"):
		hint = "save what you need from that folder, then move or delete it"
	case strings.Contains(failure.Stderr, "dl.lock"):
		hint = "if no other launch is preparing a worktree there, delete that file"
	case strings.Contains(failure.Stderr, "git is not installed"):
		hint = "install it, as with: sudo apt install git"
	}
	return fault.New(fault.NoLaunch, hint, "cannot %s the worktree for %s: %v", verb, j.branch(), failure)
}

// worktreeFile is the lock that every launch in the worktree shares. The
// directory is no part of its name, since many lead to one repository.
func (j *job) worktreeFile(ctx context.Context) string {
	place, _ := j.savedPlace(ctx)
	sum := sha256.Sum256([]byte(place.account + "\x00" + j.branch()))
	return j.statePath("worktrees.v1", hex.EncodeToString(sum[:16])+".used")
}
