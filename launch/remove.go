package launch

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/shellword"
	"aid/launch/internal/state"
	"aid/launch/internal/textfile"
)

// Remove removes the worktree for --branch, or with none a devpod workspace and
// the clone that dl made for it. Their saved variables go with them.
func Remove(ctx context.Context, c Caller, req Request, force bool) error {
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error { return j.remove(ctx, force) })
}

func (j *job) remove(ctx context.Context, force bool) error {
	switch p := j.ws.pod; {
	case p == nil && j.branch() == "":
		return fault.New(fault.Failed, "cannot remove %s: it is not a devpod workspace", j.Workspace).
			WithHint("add --branch to remove a worktree there")
	case j.branch() == "":
		return j.withPod(ctx, func(ctx context.Context) error { return j.removePod(ctx, force) })
	case p != nil && p.record == nil:
		return j.noSuchPod(p.id)
	}
	if err := j.connect(ctx); err != nil {
		return err
	}
	if !force {
		if err := j.guard(ctx, "rm"); err != nil {
			return err
		}
	}
	return j.removeWorktree(ctx, force)
}

// guard says why verb (stop, restart, recreate or rm) should not go ahead
// without --force. A worktree's unsaved work is checked as it is removed.
func (j *job) guard(ctx context.Context, verb string) error {
	if err := j.checkNoSession(ctx, verb); err != nil {
		return err
	}
	// Where the workspace has a copy of its folder, recreate unpacks the folder over it.
	overwrites := verb == "recreate" && j.ws.pod.hasCopy() && j.ws.pod.folder != ""
	if verb != "rm" && !overwrites {
		return nil
	}
	if err := j.checkUnused(ctx, verb); err != nil || j.branch() != "" {
		return err
	}
	return j.checkUnsaved(ctx, verb)
}

// checkUnused refuses while another launch from this machine is in the worktree
// or the devpod workspace, and keeps new ones out for as long as the job lasts.
func (j *job) checkUnused(ctx context.Context, verb string) error {
	var lock string
	if j.branch() != "" {
		lock = j.worktreeFile(ctx)
	} else {
		lock = j.podFile("used")
	}
	j.markUnused()
	unlock, err := state.TryLock(lock)
	switch {
	case err != nil:
		return fault.New(fault.Failed, "cannot tell whether another launch is using %s: %w", j.label(), err).
			WithHint("check that file's owner and mode, or " + forceHint(verb))
	case unlock == nil:
		return fault.New(fault.Failed, "another launch is using %s", j.label()).WithHint("let it end, or " + forceHint(verb))
	}
	j.inUse = append(j.inUse, unlock)
	return nil
}

func (j *job) removePod(ctx context.Context, force bool) error {
	p := j.ws.pod
	ownClone := exists(p.folder) && j.clones().Owns(p.folder)
	if p.record == nil && !ownClone {
		return j.noSuchPod(p.id)
	}
	if !force {
		if err := j.guard(ctx, "rm"); err != nil {
			return err
		}
	}
	place, err := j.savedPlace(ctx)
	if err != nil {
		return err
	}
	if p.record != nil {
		if err := j.deletePod(ctx); err != nil {
			return err
		}
	}
	_ = os.Remove(j.podFile("building"))
	j.recent().Forget("devpod:" + p.id)
	if j.foundFolder {
		return nil
	}
	if ownClone {
		if left, err := clone.Remove(p.folder); err != nil {
			j.UI.Warn("cannot delete all of the clone (" + textfile.Cause(err).Error() + "); finish with: sudo rm -rf " + shellword.Quote(left))
		}
	}
	return place.file.Remove(ctx)
}

func (j *job) deletePod(ctx context.Context) error {
	cli, err := j.devpodCLI()
	if err != nil {
		return err
	}
	if _, err := j.disconnect(ctx); err != nil {
		return err
	}
	return j.slowly("removing "+j.ws.pod.id, func() error { return cli.Delete(ctx, j.ws.pod.id) })
}

// checkUnsaved refuses unless git is sure that verb would lose no work in a devpod workspace.
func (j *job) checkUnsaved(ctx context.Context, verb string) error {
	p := j.ws.pod
	ownClone, copied := j.clones().Owns(p.folder), p.hasCopy()
	stays := p.folder != "" && !ownClone && !copied
	if p.folder != "" && !copied && (!exists(p.folder) || stays && !exists(filepath.Join(p.folder, ".git"))) {
		return nil
	}
	now, err := j.podState(ctx)
	if err != nil {
		return err
	}
	fromHere := func() (git.Obstacles, error) {
		here := program.Program{Path: "/usr/bin/env", Environ: j.program("git").Environ}
		return git.Survey{Dir: p.folder, Outside: true, Stays: stays}.Run(ctx, here.Output)
	}
	var found git.Obstacles
	label, hint := j.label(), "start it, so that git can look inside: dl up devpod:"+p.id+"; or add --force"
	switch {
	case now == devpod.Running && j.podIsWhole():
		hint = "look for yourself, then add --force"
		if err = j.connect(ctx); err == nil {
			found, err = git.Survey{Stays: stays}.Run(ctx, j.shell(nil))
		}
	case now == devpod.NotFound && copied && p.store.Built(p.id) == nil:
		// It never had a container to work in.
	case now == devpod.Running && copied:
		hint = "look for yourself with devpod ssh " + p.id + ", then add --force"
		err = errors.New("it is half-built")
	case now == devpod.Running:
		hint = "stop it, so that git can look from here: dl stop devpod:" + p.id + "; or add --force"
		err = errors.New("it is half-built")
	case now.Down() && p.folder != "" && !copied:
		// Only now can the container not change git's config after it is vetted.
		found, err = fromHere()
	default:
		err = errors.New("it is not running")
	}
	// The clone that was uploaded is deleted too, and may have work of its own.
	if err == nil && !found.Any() && verb == "rm" && copied && ownClone && exists(p.folder) {
		label, hint = "the clone in "+p.folder, "look for yourself, then add --force"
		found, err = fromHere()
	}
	switch {
	case found.Any() && p.folder != "" && (verb != "rm" || !ownClone):
		return refusal(label, verb, found, p.folder+" on this machine would stay")
	case found.Any():
		return refusal(label, verb, found, "only what was pushed would stay")
	case err != nil:
		return fault.New(fault.Failed, "git cannot tell whether %s has unsaved work: %w", label, err).WithHint(hint)
	}
	return nil
}

// refusal explains why verb spares the place named label, and what --force would leave of it.
func refusal(label, verb string, found git.Obstacles, stays string) error {
	return fault.New(fault.Failed, "%s %v", label, found).WithHint(found.Remedy() + ", or " + forceHint(verb) + "; " + stays)
}

func forceHint(verb string) string {
	if verb == "rm" {
		return "remove it all the same with dl rm --force"
	}
	return verb + " it all the same with dl " + verb + " --force"
}

// markInUse shares a lock for as long as the job lasts, so that
// checkUnused can tell. A state folder that cannot be written costs only that.
func (j *job) markInUse(ctx context.Context, lock string) {
	if unlock, err := state.Share(ctx, lock); err == nil {
		j.inUse = append(j.inUse, unlock)
	}
}

func (j *job) markUnused() {
	for _, unlock := range j.inUse {
		unlock()
	}
	j.inUse = nil
}

// removeMade is --rm. The launch's status is the command's, whatever happens here.
func (j *job) removeMade(ctx context.Context, signals signals, outcome error) {
	switch {
	case !j.madePod && !j.madeWorktree:
		j.UI.Warn("--rm keeps " + j.label() + ", which this launch did not make")
		return
	case mayStillRun(outcome):
		j.UI.Warn("--rm keeps " + j.label() + ", where the command may still run")
		return
	case j.madePod:
		j.Flags.Branch = nil
	}
	err := signals.interruptible(ctx, func(ctx context.Context) error { return j.remove(ctx, false) })
	if failure, ok := errors.AsType[*Error](asError(err)); ok && failure.Msg != "" {
		j.UI.Warn("--rm removed nothing: " + failure.Msg + "\nhint: " + failure.Hint)
	}
}
