// Package repo is the room for git repositories: it finds, makes and removes the
// worktree for a branch in a workspace, and tells the user what came of that.
//
// Package git, below it, has the scripts that do the work there. Package clone
// keeps the clones on this machine from which containers are built.
package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// UI is how this package reports what it is doing.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
}

// Worktree is the worktree for one branch of a workspace's repository. It may not exist.
type Worktree struct {
	Tree git.Worktree
	// Shell returns a way to run commands in some directories of the workspace.
	Shell func(dirs []string) remote.Runner
	// Dirs lead to the workspace's directory, and Cwd, if set, on to the repository.
	Dirs []string
	Cwd  string
	// Lock is shared by the launches from this machine that are in the worktree.
	Lock guard.UseLock
	// Label names the workspace and the branch.
	Label string
	UI    UI
	// OnTerminal means that a person reads what UI says.
	OnTerminal bool
}

// UseLock is the lock for a branch of an account. The directory is no part of
// its name, since many directories lead to one repository.
func UseLock(machine localhost.Machine, account, branch string) guard.UseLock {
	sum := sha256.Sum256([]byte(account + "\x00" + branch))
	return guard.UseLock(machine.StatePath("worktrees.v1", hex.EncodeToString(sum[:16])+".used"))
}

// Checkout is a worktree that a launch has entered.
type Checkout struct {
	// Dirs lead to where the launch starts.
	Dirs []string
	// Enter is set if the worktree is only presumed to be there. It goes on from Dirs: see [Worktree.Presume].
	Enter string
	// Library is what Enter needs.
	Library []string
	// Made means that it was not there before.
	Made bool

	release func()
}

// Leave lets the worktree be removed again. It may be called more than once, and on the zero value.
func (c Checkout) Leave() {
	if c.release != nil {
		c.release()
	}
}

// Presume is Enter with no round trip: the launch itself is to find the worktree. If
// its error shows that the Checkout was [Checkout.Mistaken], the caller must call Enter.
func (w Worktree) Presume(ctx context.Context) Checkout {
	dirs := w.Dirs
	if w.Cwd != "" {
		dirs = append(slices.Clip(dirs), w.Cwd)
	}
	enter, library := w.Tree.EnterIfReady()
	return Checkout{Dirs: dirs, Enter: enter, Library: []string{library}, release: w.Lock.Share(ctx)}
}

// Mistaken reports whether a launch has failed, with nothing started, because its presumed worktree was not ready.
func (c Checkout) Mistaken(err error) bool {
	return c.Enter != "" && (fault.StageOf(err) == sshhop.StageDeclined || fault.StageOf(err) == sshhop.StageDir)
}

// Enter finds or makes the worktree, and marks it as in use until Leave.
func (w Worktree) Enter(ctx context.Context) (Checkout, error) {
	release := w.Lock.Share(ctx)
	done := w.UI.Progress("preparing the worktree for " + w.Tree.Branch)
	found, rest, err := inRepository(w, func(sh remote.Runner) (git.Checkout, error) { return w.Tree.Ensure(ctx, sh) })
	done()
	if err != nil {
		release()
		return Checkout{}, w.explain("make", err)
	}
	for _, note := range found.Notes {
		w.UI.Warn(note)
	}
	// A mistyped name makes a new branch too, which a person should get to see.
	if found.BranchedFrom != "" && w.OnTerminal {
		w.UI.Note("made the new branch " + w.Tree.Branch + " from " + found.BranchedFrom)
	}
	return Checkout{Dirs: append([]string{found.Dir}, rest...), Made: found.Made, release: release}, nil
}

// Folder is the folder that Remove would delete.
func (w Worktree) Folder(ctx context.Context) (string, error) {
	folder, _, err := inRepository(w, func(sh remote.Runner) (string, error) { return w.Tree.Folder(ctx, sh) })
	return folder, err
}

// Remove deletes the worktree. Without force, it refuses one that is in use or
// that holds unsaved work.
func (w Worktree) Remove(ctx context.Context, force bool) error {
	if !force {
		release, err := w.Lock.Exclude(guard.Remove, w.Label)
		if err != nil {
			return err
		}
		defer release()
	}
	done := w.UI.Progress("removing the worktree for " + w.Tree.Branch)
	removal, _, err := inRepository(w, func(sh remote.Runner) (git.Removal, error) { return w.Tree.Remove(ctx, sh, force) })
	done()
	for _, note := range removal.Notes {
		w.UI.Warn(note)
	}
	if kept := removal.Kept(); kept != "" {
		w.UI.Note(kept)
	}
	if removal.Left != "" {
		w.UI.Warn("cannot delete all of the worktree; finish there with: sudo rm -rf " + shellword.Quote(removal.Left))
	}
	switch {
	case err != nil:
		return w.explain("remove", err)
	case removal.Any() && removal.Keeps != "":
		return guard.Remove.Refuse(w.Label, removal.Obstacles, "the branch "+removal.Keeps+", its commits and the stash would stay")
	case removal.Any():
		return guard.Remove.Refuse(w.Label, removal.Obstacles, "the repository's branches and stash would stay")
	}
	return nil
}

// inRepository runs a git job in the directory where the launch would start. A
// relative Cwd may exist only on the branch. If it is missing, the job runs in the
// workspace's directory instead, and rest holds Cwd, to be entered in the worktree.
func inRepository[T any](w Worktree, job func(remote.Runner) (T, error)) (result T, rest []string, err error) {
	if w.Cwd != "" {
		cwd := []string{w.Cwd}
		result, err = job(w.Shell(slices.Concat(w.Dirs, cwd)))
		if fault.StageOf(err) != sshhop.StageDir || path.IsAbs(w.Cwd) || w.Cwd[0] == '~' {
			return result, nil, err
		}
		rest = cwd
	}
	result, err = job(w.Shell(w.Dirs))
	return result, rest, err
}

// explain words the failure of a job that was to make or remove the worktree.
func (w Worktree) explain(action string, err error) error {
	failure, ok := errors.AsType[*remote.Error](err)
	if !ok {
		return err
	}
	hint := git.Hint(failure.Code)
	if action == "remove" && failure.Code == git.GitFailed {
		hint = "look for yourself, then add --force"
	}
	return fault.New(fault.NoLaunch, "cannot %s the worktree for %s: %w", action, w.Tree.Branch, failure).WithHint(hint)
}
