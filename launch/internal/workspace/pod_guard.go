package workspace

import (
	"context"
	"errors"
	"path/filepath"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/here"
	"aid/launch/internal/program"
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
	if err := (podSurvey{p, verb}).checkSaved(ctx); err != nil {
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

// podSurvey looks for the work that a verb would destroy in a devpod workspace.
type podSurvey struct {
	pod  pod
	verb guard.Verb
}

const lookHint = "look for yourself, then add --force"

// checkSaved refuses unless git is sure that no work would be lost.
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
	if s.verb != guard.Remove || !p.hasCopy() || !p.hasOwnClone() {
		return nil
	}
	// The clone that was uploaded is deleted too, and may have work of its own.
	found, err = s.searchFromHere(ctx)
	return s.judge("the clone in "+p.folder, found, lookHint, err)
}

// nothingToSearch reports whether the workspace mounts a folder that is gone, or
// one of the user's own that is not a repository.
func (s podSurvey) nothingToSearch() bool {
	folder := s.pod.folder
	if folder == "" || s.pod.hasCopy() {
		return false
	}
	return !here.Exists(folder) || s.folderStays() && !here.Exists(filepath.Join(folder, ".git"))
}

// folderStays reports whether the work is in a mounted folder of the user's, which is never deleted.
func (s podSurvey) folderStays() bool {
	return s.pod.folder != "" && !s.pod.hasOwnClone() && !s.pod.hasCopy()
}

// search runs git wherever the workspace's state allows. hint is the next step if that fails.
func (s podSurvey) search(ctx context.Context, now devpod.State) (found git.Obstacles, hint string, err error) {
	p := s.pod
	startHint := "start it, so that git can look inside: dl up " + p.Address() + "; or add --force"
	switch copied := p.hasCopy(); {
	case now == devpod.Running && p.isWhole():
		found, err = s.searchInside(ctx)
		return found, lookHint, err
	case now == devpod.NotFound && copied && p.store.Built(p.id) == nil:
		return found, "", nil // it never had a container to work in
	case now == devpod.Running && copied:
		return found, "look for yourself with devpod ssh " + p.id + ", then add --force", errors.New("it is half-built")
	case now == devpod.Running:
		return found, "stop it, so that git can look from here: dl stop " + p.Address() + "; or add --force", errors.New("it is half-built")
	case now.Down() && p.folder != "" && !copied:
		// git's config is vetted before git runs here, and a running container could change it afterwards.
		found, err = s.searchFromHere(ctx)
		return found, startHint, err
	default:
		return found, startHint, errors.New("it is not running")
	}
}

func (s podSurvey) searchInside(ctx context.Context) (git.Obstacles, error) {
	hop, err := Connect(ctx, s.pod, false)
	if err != nil {
		return git.Obstacles{}, err
	}
	defer hop.Close()
	return git.Survey{Stays: s.folderStays()}.Run(ctx, Shell(hop, nil))
}

func (s podSurvey) searchFromHere(ctx context.Context) (git.Obstacles, error) {
	run := program.Program{Path: "/usr/bin/env", Environ: s.pod.resolver.program("git").Environ}
	return git.Survey{Dir: s.pod.folder, Outside: true, Stays: s.folderStays()}.Run(ctx, run.Output)
}

// judge turns the outcome of a search of the place named label into a refusal, or nil.
func (s podSurvey) judge(label string, found git.Obstacles, hint string, err error) error {
	switch p := s.pod; {
	case found.Any() && p.folder != "" && (s.verb != guard.Remove || !p.resolver.clones().Owns(p.folder)):
		return s.verb.Refuse(label, found, p.folder+" on this machine would stay")
	case found.Any():
		return s.verb.Refuse(label, found, "only what was pushed would stay")
	case err != nil:
		return fault.New(fault.Failed, "git cannot tell whether %s has unsaved work: %w", label, err).WithHint(hint)
	}
	return nil
}
