package launch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path"

	"golang.org/x/term"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/shellword"
	"aid/sshhop"
)

func (j *job) gitWorktree() git.Worktree {
	return git.Worktree{Branch: j.branch(), Nested: j.ws.pod != nil}
}

// inRepository runs a git job where the launch would start. A relative --cwd
// that only the branch has is no obstacle: it comes back as rest.
func (j *job) inRepository(run func(git.Shell) error) (rest string, err error) {
	err = run(j.shell(j.startDirs()))
	if cwd := j.Flags.Cwd; fault.StageOf(err) == sshhop.StageDir && cwd != "" && !path.IsAbs(cwd) && cwd[0] != '~' {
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
	// A mistyped name makes a new branch too, which a person should get to see.
	if checkout.BranchedFrom != "" && term.IsTerminal(int(j.Stderr.Fd())) {
		j.UI.Note("made the new branch " + j.branch() + " from " + checkout.BranchedFrom)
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
	var removal git.Removal
	_, err = j.inRepository(func(sh git.Shell) error {
		return j.slowly("removing the worktree for "+j.branch(), func() (err error) {
			removal, err = j.gitWorktree().Remove(ctx, sh, force)
			return err
		})
	})
	for _, note := range removal.Notes {
		j.UI.Warn(note)
	}
	if removal.Left != "" {
		j.UI.Warn("cannot delete all of the worktree; finish there with: sudo rm -rf " + shellword.Quote(removal.Left))
	}
	switch {
	case err != nil:
		return j.worktreeError("remove", err)
	case removal.Any() && removal.Keeps != "":
		return refusal(j.label(), "rm", removal.Obstacles, "the branch "+removal.Keeps+", its commits and the stash would stay")
	case removal.Any():
		return refusal(j.label(), "rm", removal.Obstacles, "the repository's branches and stash would stay")
	case len(account.Get(place.branch)) == 0:
		return nil
	}
	return place.change(ctx, func(env map[string]string) { clear(env) })
}

func (j *job) worktreeError(verb string, err error) error {
	failure, ok := errors.AsType[*git.Error](err)
	if !ok {
		return err
	}
	hint := failure.Hint()
	if verb == "remove" && failure.Code == git.GitFailed {
		hint = "look for yourself, then add --force"
	}
	return fault.New(fault.NoLaunch, "cannot %s the worktree for %s: %w", verb, j.branch(), failure).WithHint(hint)
}

// worktreeFile is the lock that every launch in the worktree shares. The
// directory is no part of its name, since many lead to one repository.
func (j *job) worktreeFile(ctx context.Context) string {
	place, _ := j.savedPlace(ctx)
	sum := sha256.Sum256([]byte(place.account + "\x00" + j.branch()))
	return j.statePath("worktrees.v1", hex.EncodeToString(sum[:16])+".used")
}
