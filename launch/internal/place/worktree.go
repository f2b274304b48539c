package place

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// worktree is the one for a branch of the workspace's repository.
type worktree struct{ Spec }

func (w worktree) tree(ws workspace.Workspace) git.Worktree {
	return git.Worktree{Branch: w.Branch, Dir: w.Found, Nested: workspace.IsContainer(ws), Carry: w.carryPatterns(ws, ""), AlwaysCarry: len(w.Carry) > 0}
}

func (w worktree) scope(at Site) env.Scope { return at.Workspace.Scope(at.Hop, w.Cwd, w.Branch) }

// useLock is shared by the launches from this machine that are in the worktree. The directory
// is no part of its name, since many directories lead to one repository.
func (w worktree) useLock(at Site) guard.UseLock {
	sum := sha256.Sum256([]byte(w.scope(at).Account + "\x00" + w.Branch))
	return guard.UseLock(w.Machine.StatePath("worktrees.v1", hex.EncodeToString(sum[:16])+".used"))
}

func (worktree) Check(context.Context, workspace.Workspace) error { return nil }

func (w worktree) Describe(_ context.Context, ws workspace.Workspace) ([]string, []plan.Row, error) {
	return w.Dirs(ws), []plan.Row{{Key: "worktree", Text: w.Branch}}, nil
}

// Enter takes no round trip: the launch itself looks for the worktree. It is in use until Leave.
func (w worktree) Enter(ctx context.Context, at Site) (*Entry, error) {
	ws := at.Workspace
	entry := &Entry{Dirs: w.Dirs(ws), Origin: origin(ws), Chosen: true, MayHaveAgents: true, release: w.useLock(at).Share(ctx)}
	enter, library := w.tree(ws).EnterIfReady()
	entry.Needs = []plan.Need{{
		Kind:   plan.Worktree,
		Script: plan.Script{Enter: enter + " || " + plan.Worktree.Decline(), Library: []string{library}},
		// The check does not look for the files that --carry names.
		Unmet: len(w.Carry) > 0,
		Mend:  func(ctx context.Context, _ plan.Refusal) error { return w.ensure(ctx, at, entry) },
	}}
	return entry, nil
}

// ensure finds or makes the worktree, and has entry lead straight to it.
func (w worktree) ensure(ctx context.Context, at Site, entry *Entry) error {
	done := w.UI.Progress("preparing the worktree for " + w.Branch)
	found, rest, err := inRepository(w, at, func(sh remote.Runner) (git.Checkout, error) { return w.tree(at.Workspace).Ensure(ctx, sh) })
	done()
	if err != nil {
		return w.explain("make", err)
	}
	fault.WarnAll(w.UI, found.Notes)
	// A mistyped name makes a new branch too, which a person should get to see.
	if found.BranchedFrom != "" && w.OnTerminal {
		w.UI.Note("made the new branch " + w.Branch + " from " + found.BranchedFrom)
	}
	entry.Dirs, entry.Needs, entry.Top, entry.Made = append([]string{found.Dir}, rest...), nil, found.Top, found.Made
	return nil
}

func (w worktree) Survey(ctx context.Context, at Site) (Folder, error) {
	if w.Found != "" {
		return Folder{Path: w.Found}, nil
	}
	path, _, err := inRepository(w, at, func(sh remote.Runner) (string, error) { return w.tree(at.Workspace).Folder(ctx, sh) })
	return Folder{Path: path}, w.explain("remove", err)
}

func (w worktree) Judge(ctx context.Context, at Site) (git.Obstacles, error) {
	found, _, err := inRepository(w, at, func(sh remote.Runner) (git.Obstacles, error) { return w.tree(at.Workspace).Judge(ctx, sh) })
	return found, err
}

// Remove also forgets the variables that were saved for the branch.
func (w worktree) Remove(ctx context.Context, at Site, force bool) error {
	// Find those first: their key may depend on a directory in the worktree.
	saved := env.OpenSaved(w.Machine, w.scope(at), w.UI.Warn)
	vars, err := saved.Read(ctx)
	if err == nil {
		err = w.removeFolder(ctx, at, force)
	}
	if ofBranch := vars.Except(func(v env.Variable) bool { return v.Layer != env.SavedForBranch }); err == nil && len(ofBranch) > 0 {
		_, _, err = saved.Unset(ctx, ofBranch.Names())
	}
	return err
}

func (w worktree) removeFolder(ctx context.Context, at Site, force bool) error {
	label := w.Label(at.Workspace)
	if !force {
		release, err := w.useLock(at).Exclude(guard.Remove, label)
		if err != nil {
			return err
		}
		defer release()
	}
	done := w.UI.Progress("removing the worktree for " + w.Branch)
	removal, _, err := inRepository(w, at, func(sh remote.Runner) (git.Removal, error) { return w.tree(at.Workspace).Remove(ctx, sh, force) })
	done()
	removal.Tell("worktree", w.UI)
	switch {
	case err != nil:
		return w.explain("remove", err)
	case removal.Any() && removal.Keeps != "":
		return guard.Remove.Refuse(label, removal.Obstacles, "the branch "+removal.Keeps+", its commits and the stash would stay")
	case removal.Any():
		return guard.Remove.Refuse(label, removal.Obstacles, "the repository's branches and stash would stay")
	}
	return nil
}

// inRepository runs a git job in the directory where the launch would start. A
// relative Cwd may exist only on the branch. If it is missing, the job runs in the
// workspace's directory instead, and rest holds Cwd, to be entered in the worktree.
func inRepository[T any](w worktree, at Site, job func(remote.Runner) (T, error)) (result T, rest []string, err error) {
	dirs := w.Dirs(at.Workspace)
	result, err = job(remote.Limited(at.Hop, dirs))
	if w.Found != "" && (fault.StageOf(err) == sshhop.StageDir || remote.CodeOf(err) == git.NoRepository) {
		return result, nil, fault.New(fault.Failed, "the repository of the worktree %s is no longer in %s", w.Found, w.Cwd).
			WithHint("if it has moved, run git worktree repair in it; if it is gone, " + git.Hint(git.Disowned))
	}
	if fault.StageOf(err) != sshhop.StageDir || w.Cwd == "" || path.IsAbs(w.Cwd) || w.Cwd[0] == '~' {
		return result, nil, err
	}
	result, err = job(remote.Limited(at.Hop, dirs[:len(dirs)-1]))
	return result, []string{w.Cwd}, err
}

// explain words the failure of a job that was to make or remove the worktree.
func (w worktree) explain(action string, err error) error {
	failure, ok := errors.AsType[*remote.Error](err)
	if !ok {
		return err
	}
	hint := git.Hint(failure.Code)
	if action == "remove" && failure.Code == git.GitFailed {
		hint = "look for yourself, then add --force"
	}
	return fault.New(fault.NoLaunch, "cannot %s the worktree for %s: %w", action, w.Branch, failure).WithHint(hint)
}
