// Package place is where in a workspace a command runs: a directory, the worktree for a
// branch, or the copy of the user's checkout. Each is a type that implements [Place].
//
// Start with [Spec.Find]. The git work itself is done by the packages under repo.
package place

import (
	"context"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/env"
	"aid/launch/internal/localhost"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Place is where in a workspace a command runs. It may not exist yet.
type Place interface {
	// Check refuses what Enter would refuse for this machine's sake. It needs no connection.
	Check(ctx context.Context, ws workspace.Workspace) error
	// Describe is Enter for --dry-run. It needs no connection, and makes nothing.
	Describe(ctx context.Context, ws workspace.Workspace) (dirs []string, rows []plan.Row, err error)
	// Enter makes it or brings it up to date, or else leaves that to the entry's needs.
	Enter(ctx context.Context, at Site) (*Entry, error)
}

// Removable is a Place that dl has made.
type Removable interface {
	// Survey finds what Remove would delete.
	Survey(ctx context.Context, at Site) (Folder, error)
	// Judge finds what would stop Remove. It saves and deletes nothing.
	Judge(ctx context.Context, at Site) (git.Obstacles, error)
	// Remove deletes it. Without force, it refuses if that is in use, or holds unsaved work.
	Remove(ctx context.Context, at Site, force bool) error
}

// Site is a workspace, and a hop to it.
type Site struct {
	Workspace workspace.Workspace
	Hop       *sshhop.Hop
	// Resumable is as for an [sshhop.Command].
	Resumable bool
	// Agents are those in its sessions.
	Agents transfer.Agents
	// Through, if it is set, wraps the Runners of a transfer.
	Through func(remote.Runner) remote.Runner
}

func (at Site) runner(dirs []string) remote.Runner {
	r := remote.HopRunner{Hop: at.Hop, Dirs: dirs, Resumable: at.Resumable}
	if at.Through != nil {
		return at.Through(r)
	}
	return r
}

// home runs commands where the copies are kept. A container keeps them in its folder. Elsewhere their place is fixed.
func (at Site) home() remote.Runner {
	if workspace.IsContainer(at.Workspace) {
		return at.runner(at.Workspace.Dirs(""))
	}
	return at.runner(nil)
}

// ListMade lists the copies and the worktrees there.
func (at Site) ListMade(ctx context.Context, measure bool) (git.Listing, error) {
	return git.ListMade(ctx, at.home(), workspace.IsContainer(at.Workspace), measure)
}

// ExpireRemoved deletes the files of earlier removals there whose time is up.
func (at Site) ExpireRemoved(ctx context.Context, listing git.Listing) error {
	for _, folder := range listing.Removed {
		if err := git.Expire(ctx, at.home(), folder); err != nil {
			return err
		}
	}
	return nil
}

// Folder is the top folder of a Removable.
type Folder struct {
	Path string
	// CopyOf is the user's checkout, if the folder is a copy of it.
	CopyOf *local.Repository
}

// Entry is a place that a launch has entered. Mending one of its Needs changes it.
type Entry struct {
	// Dirs lead to where the command starts. For a worktree that is only presumed, they lead
	// to the repository, and the check among Needs goes on from there.
	Dirs []string
	// Needs each have a Mend.
	Needs []plan.Need
	// Top is the folder of a copy or worktree that dl has made. It is empty while a worktree is only presumed.
	Top string
	// Made means that it was not there before.
	Made bool

	// Origin is the directory as a session's record spells it, less any --cwd. Chosen means that
	// the line or the config has chosen a directory, so that a session in another is not meant.
	Origin string
	Chosen bool
	// MayHaveAgents means that other agents are likely to be at work there, which a launch should mention.
	MayHaveAgents bool

	// CopyOf is the user's checkout, if this is its copy.
	CopyOf *local.Repository
	// OutOfDate is nil unless the copy lacks changes that could not be sent. Starting a command there then fails with it.
	OutOfDate error

	release func()
}

// Complete does now what Enter has left to a launch, for a caller that makes none.
func (e *Entry) Complete(ctx context.Context) error {
	for _, need := range e.Needs {
		if err := need.Mend(ctx, plan.Refusal{}); err != nil {
			return err
		}
	}
	return e.OutOfDate
}

// Leave lets the place be removed again. It may be called more than once, and on nil.
func (e *Entry) Leave() {
	if e != nil && e.release != nil {
		e.release()
	}
}

// UI is how this package reports what it is doing.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
	Detail(line string)
}

// Spec is what a command line says of a place.
type Spec struct {
	// Here, Branch, Cwd and Carry are the flags of those names.
	Here        bool
	Branch, Cwd string
	Carry       []string
	// NoPush leaves the copy as it is.
	NoPush bool
	// Found is the place's folder, and Opened the user's checkout, if they have been found already.
	Found  string
	Opened *local.Repository

	Machine localhost.Machine
	UI      UI
	// OnTerminal means that a person reads what UI says.
	OnTerminal bool
}

// Find returns the place that s means. It connects to nothing.
func (s Spec) Find(ctx context.Context) (Place, error) {
	switch {
	case s.Here:
		checkout, err := s.Checkout(ctx)
		return checkoutCopy{s, checkout}, err
	case s.Branch != "":
		return worktree{s}, nil
	}
	return directory{s}, nil
}

// SendsFirst reports whether entering the place sends files. The connection's first command is then not the launch's own.
func (s Spec) SendsFirst() bool { return s.Here }

// Checkout finds the checkout that the user is in.
func (s Spec) Checkout(ctx context.Context) (*local.Repository, error) {
	if s.Opened != nil {
		return s.Opened, nil
	}
	here, err := local.NewGit(s.Machine)
	if err != nil {
		return nil, err
	}
	return local.Open(ctx, here)
}

// Runner runs commands in a job's folder that is there already: the top of the checkout's copy, or else where Dirs lead.
func (s Spec) Runner(ctx context.Context, at Site) (remote.Runner, error) {
	if !s.Here {
		return at.runner(s.Dirs(at.Workspace)), nil
	}
	checkout, err := s.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	top, err := s.Peer(at, checkout).Top(ctx)
	return at.runner([]string{top}), err
}

// Label names the workspace and the branch to the user.
func (s Spec) Label(ws workspace.Workspace) string {
	if s.Branch != "" {
		return ws.Info().Label + " (" + s.Branch + ")"
	}
	return ws.Info().Label
}

// Dirs lead to the workspace's own directory, and on to Cwd.
func (s Spec) Dirs(ws workspace.Workspace) []string { return s.toCwd(ws.Dirs(ws.Info().Config.Dir)) }

func (s Spec) toCwd(dirs []string) []string {
	if s.Cwd == "" {
		return dirs
	}
	return append(slices.Clip(dirs), s.Cwd)
}

// origin is Entry.Origin for a place that is found from the workspace's own directory.
func origin(ws workspace.Workspace) string {
	if dirs := ws.Dirs(ws.Info().Config.Dir); len(dirs) > 0 {
		return env.Dir(dirs...)
	}
	return ""
}

// carryPatterns returns those of the config and then of the line. git reads ./ in a pattern
// as no file at all, so a path that is typed that way is taken from subdirectory.
func (s Spec) carryPatterns(ws workspace.Workspace, subdirectory string) []string {
	patterns := slices.Clone(ws.Info().Config.Carry)
	for _, pattern := range s.Carry {
		if strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
			pattern = "/" + path.Join(subdirectory, pattern)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
