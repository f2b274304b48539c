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
	if err := p.survey(verb, g.extent).checkSaved(ctx); err != nil {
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
	pod pod
	stakes
}

func (p pod) survey(verb guard.Verb, extent Extent) podSurvey {
	built := p.store.Built(p.id)
	s := stakes{
		verb: verb, address: p.Address(), sshLine: p.store.Typed("ssh " + p.id),
		folder: p.folder, folderExists: localhost.Exists(p.folder),
		deletesFolder: verb == guard.Remove && extent == WithClone && p.hasOwnClone(),
		onCopy:        p.hasCopy() || built != nil && built.Unmounted,
		everBuilt:     built != nil, whole: p.isWhole(),
	}
	if s.folderStays() {
		s.innerWorktree = containerWorktree(p.folder)
	}
	return podSurvey{p, s}
}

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
	chosen := s.chooseSearch(now)
	found, err := s.run(ctx, chosen)
	if err := s.verdict(p.Info().Label, found, chosen.hint, err); err != nil {
		return err
	}
	if s.onCopy && s.deletesFolder {
		// The clone that was copied is deleted too, and may have work of its own.
		inClone, err := s.searchFromHere(ctx)
		if err := s.verdict("the clone in "+p.folder, inClone, lookHint, err); err != nil {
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
	found.KeptIn, err = s.verb.Fetch(ctx, remote.HopRunner{Hop: hop}, found, p.removedFolder(), p.id)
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

// containerWorktree returns the path of a worktree of the folder's repository that may
// exist only inside the container, or "". It reads git's files itself, since git
// refuses a folder that the engine has given to another user.
func containerWorktree(folder string) string {
	records := filepath.Join(folder, ".git", "worktrees")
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

func (s podSurvey) run(ctx context.Context, chosen search) (git.Findings, error) {
	switch chosen.site {
	case inside:
		return s.searchInside(ctx)
	case fromHere:
		return s.searchFromHere(ctx)
	}
	return git.Findings{}, chosen.impossible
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
