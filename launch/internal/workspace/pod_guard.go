package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/localhost"
	"aid/launch/internal/program"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
)

// passGuard fails if verb should not go ahead without --force. Where it would
// destroy files, launches are kept out until release is called.
func (p pod) passGuard(ctx context.Context, verb guard.Verb, g Guard) (release func(), err error) {
	if err := g.Check(ctx, p, verb); err != nil {
		return nil, err
	}
	// Where the workspace has a copy of its folder, recreate unpacks the folder over it.
	overwrites := verb == guard.Recreate && p.hasCopy() && p.folder != ""
	if verb != guard.Remove && !overwrites {
		return func() {}, nil
	}
	if release, err = p.useLock().Exclude(verb, p.Info().Label); err != nil {
		return nil, err
	}
	if err := (podSurvey{p, verb, g.extent}).checkSaved(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// withoutForwards returns the workspace for a guard to connect to. After --rm, the
// launch's -L and -R may have failed, or their ports may not be free again yet.
func (p pod) withoutForwards() pod {
	resolver := *p.resolver
	resolver.Hop.LocalForwards, resolver.Hop.RemoteForwards = nil, nil
	p.resolver = &resolver
	return p
}

// podSurvey looks for the work that a verb would destroy in a container.
type podSurvey struct {
	pod    pod
	verb   guard.Verb
	extent Extent
}

const lookHint = "look for yourself, then add --force"

// checkSaved refuses unless git is sure that no work would be lost, and the files that git
// does not have are kept on this machine.
func (s podSurvey) checkSaved(ctx context.Context) error {
	p := s.pod
	if s.nothingToSearch() {
		return nil
	}
	now, err := p.state(ctx)
	if err != nil {
		return err
	}
	found, hint, err := s.search(ctx, now)
	if err := s.judge(p.Info().Label, found, hint, err); err != nil {
		return err
	}
	if s.worksOnCopy() && s.deletesFolder() {
		// The clone that was copied is deleted too, and may have work of its own.
		inClone, err := s.searchFromHere(ctx)
		if err := s.judge("the clone in "+p.folder, inClone, lookHint, err); err != nil {
			return err
		}
	}
	return s.fetch(ctx, found)
}

// fetch brings to this machine the files that git does not have, and that the verb would destroy.
func (s podSurvey) fetch(ctx context.Context, found git.Findings) error {
	p := s.pod
	if s.verb == guard.Recreate {
		found.ToKeep = slices.DeleteFunc(found.ToKeep, func(file string) bool { return s.outlivesRebuild(found.Top, file) })
	}
	if len(found.ToKeep) == 0 {
		return nil
	}
	hop, err := Connect(ctx, p, false)
	if err != nil {
		return err
	}
	defer hop.Close()
	done := p.resolver.UI.Progress("fetching the files that git does not have from " + p.id)
	found.KeptIn, err = s.verb.Fetch(ctx, remote.Place{Hop: hop}, found, p.removedFolder(), p.id)
	done()
	if err == nil {
		p.resolver.UI.Note(found.Kept())
	}
	return err
}

// outlivesRebuild reports whether a file in the workspace's copy, at top, has no counterpart here to overwrite it.
func (s podSurvey) outlivesRebuild(top, file string) bool {
	below, inCopy := strings.CutPrefix(file, top+"/")
	_, err := os.Lstat(filepath.Join(s.pod.folder, below))
	return inCopy && errors.Is(err, fs.ErrNotExist)
}

func (p pod) removedFolder() string {
	return filepath.Join(p.resolver.Machine.DataDir(), git.RemovedFolder)
}

// shellHere runs a git job on this machine.
func (p pod) shellHere() remote.Runner {
	env := program.Program{Path: "/usr/bin/env", Environ: p.resolver.program("git").Environ}
	return remote.RunnerFunc(func(ctx context.Context, cmd remote.Command) error {
		out, err := env.Output(ctx, cmd.Argv...)
		_, _ = io.WriteString(cmd.Stdout, out) // it is collected in memory
		return err
	})
}

// nothingToSearch reports whether the workspace mounts a folder that is gone, or one
// that stays and has all of the work.
func (s podSurvey) nothingToSearch() bool {
	if s.pod.folder == "" || s.worksOnCopy() {
		return false
	}
	return !localhost.Exists(s.pod.folder) || s.folderStays() && s.containerWorktree() == ""
}

// worksOnCopy reports whether the work is somewhere else than in the folder on this
// machine. That is also so if the devcontainer file mounts something else in its place.
func (s podSurvey) worksOnCopy() bool {
	built := s.pod.store.Built(s.pod.id)
	return s.pod.hasCopy() || built != nil && built.Unmounted
}

// deletesFolder reports whether the verb deletes the folder on this machine. Only a clone of dl's ever is.
func (s podSurvey) deletesFolder() bool {
	return s.verb == guard.Remove && s.extent == WithClone && s.pod.hasOwnClone()
}

// folderStays reports whether the work is in a mounted folder that outlives the container.
func (s podSurvey) folderStays() bool {
	return s.pod.folder != "" && !s.deletesFolder() && !s.worksOnCopy()
}

// containerWorktree returns the path of a worktree of the folder's repository that may
// exist only inside the container, or "". It reads git's files itself, since git
// refuses a folder that the engine has given to another user.
func (s podSurvey) containerWorktree() string {
	records := filepath.Join(s.pod.folder, ".git", "worktrees")
	entries, _ := os.ReadDir(records)
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		dotGit := followLink(filepath.Join(record, "gitdir"))
		// One on this machine links back to its record. dl's own are in the folder, but
		// go by the path that it has in the container.
		if path := filepath.Dir(dotGit); dotGit != "" && followLink(dotGit) != record && !strings.Contains(path, "/.dl-worktrees/") {
			return path
		}
	}
	return ""
}

// followLink returns the path in one of the files by which a worktree and its record
// name each other, or "" if that cannot be read.
func followLink(file string) string {
	text, err := os.ReadFile(file)
	path := strings.TrimPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if err != nil || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// search runs git wherever the workspace's state allows. hint is the next step if that fails.
func (s podSurvey) search(ctx context.Context, now devpod.State) (found git.Findings, hint string, err error) {
	p := s.pod
	startHint := "start it, so that git can look inside: dl up " + p.Address() + "; or add --force"
	switch copied := s.worksOnCopy(); {
	case now == devpod.Running && p.isWhole():
		found, err = s.searchInside(ctx)
		return found, lookHint, err
	case now == devpod.NotFound && copied && p.store.Built(p.id) == nil:
		return found, "", nil // it never had a container to work in
	case now == devpod.NotFound && s.folderStays():
		return found, "", nil // what was in the container went with it
	case now == devpod.Running && (copied || s.folderStays()):
		return found, "look for yourself with " + p.store.Typed("ssh "+p.id) + ", then add --force", errors.New("it is half-built")
	case now == devpod.Running:
		return found, "stop it, so that git can look from here: dl stop " + p.Address() + "; or add --force", errors.New("it is half-built")
	case s.folderStays():
		return found, startHint, errors.New("it is not running, and has a worktree of its own in " + s.containerWorktree())
	case now.Down() && p.folder != "" && !copied:
		// git's config is vetted before git runs here, and a running container could change it afterwards.
		found, err = s.searchFromHere(ctx)
		return found, startHint, err
	default:
		return found, startHint, errors.New("it is not running")
	}
}

func (s podSurvey) searchInside(ctx context.Context) (git.Findings, error) {
	hop, err := Connect(ctx, s.pod, false)
	if err != nil {
		return git.Findings{}, err
	}
	defer hop.Close()
	return git.Survey{Stays: s.folderStays(), Generated: s.pod.generated()}.Run(ctx, remote.Limited(hop, nil))
}

func (s podSurvey) searchFromHere(ctx context.Context) (git.Findings, error) {
	p := s.pod
	found, err := git.Survey{Dir: p.folder, Outside: true, Generated: p.generated(), Removed: p.removedFolder()}.Run(ctx, p.shellHere())
	if kept := found.Kept(); kept != "" {
		p.resolver.UI.Note(kept)
	}
	return found, err
}

// judge turns the outcome of a search of the place named label into a refusal, or nil.
func (s podSurvey) judge(label string, found git.Findings, hint string, err error) error {
	failure, _ := errors.AsType[*remote.Error](err)
	switch p := s.pod; {
	case failure != nil && failure.Code == git.CannotKeep:
		return fault.New(fault.Failed, "%w", err).WithHint("make room there, or add --force to delete them")
	case found.Has(git.Tags) && hint != lookHint:
		// Only git in the container may ask the remote.
		return fault.New(fault.Failed, "%s %v", label, found.Obstacles).WithHint(hint)
	case found.Any() && p.folder != "" && !s.deletesFolder():
		return s.verb.Refuse(label, found.Obstacles, p.folder+" on this machine would stay")
	case found.Any():
		return s.verb.Refuse(label, found.Obstacles, "only what was pushed would stay")
	case err != nil:
		return fault.New(fault.Failed, "git cannot tell whether %s has unsaved work: %w", label, err).WithHint(hint)
	}
	return nil
}
