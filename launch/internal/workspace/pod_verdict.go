package workspace

import (
	"errors"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
)

// stakes are where a container's work is, and what a verb would do to it. From them the guard
// decides where to search for unsaved work, and what follows from the result. They do no I/O.
type stakes struct {
	verb guard.Verb
	// address spells the workspace, and sshLine is the engine's own way into it.
	address, sshLine string

	// folder is the workspace's on this machine, or "" if it has none.
	folder       string
	folderExists bool
	// deletesFolder is only ever so for a clone of dl's.
	deletesFolder bool
	// onCopy means that the work is not in folder: the engine has copied that, or the
	// devcontainer file mounts something else in its place.
	onCopy bool
	// innerWorktree is a worktree of the folder's repository that may exist only inside the container, or "".
	innerWorktree string

	everBuilt, whole bool
}

// folderStays reports whether the work is in a mounted folder that outlives the container.
func (s stakes) folderStays() bool { return s.folder != "" && !s.deletesFolder && !s.onCopy }

// nothingToSearch reports whether the workspace mounts a folder that is gone, or one
// that stays and has all of the work.
func (s stakes) nothingToSearch() bool {
	return s.folder != "" && !s.onCopy && (!s.folderExists || s.folderStays() && s.innerWorktree == "")
}

// searchSite is where git runs to look for unsaved work.
type searchSite string

const (
	nowhere  searchSite = "nowhere"
	inside   searchSite = "inside"
	fromHere searchSite = "from here"
)

// search is a way to look for unsaved work.
type search struct {
	site searchSite
	// impossible says why git can run nowhere, unless there is nothing to look for.
	impossible error
	// hint is the user's next step if the search fails.
	hint string
}

const lookHint = "look for yourself, then add --force"

// chooseSearch finds where git can run, with the container in that state.
func (s stakes) chooseSearch(now devpod.State) search {
	startHint := "start it, so that git can look inside: dl up " + s.address + "; or add --force"
	switch {
	case now == devpod.Running && s.whole:
		return search{site: inside, hint: lookHint}
	case now == devpod.NotFound && s.onCopy && !s.everBuilt:
		return search{site: nowhere} // it never had a container to work in
	case now == devpod.NotFound && s.folderStays():
		return search{site: nowhere} // what was in the container went with it
	case now == devpod.Running && (s.onCopy || s.folderStays()):
		return search{nowhere, errors.New("it is half-built"), "look for yourself with " + s.sshLine + ", then add --force"}
	case now == devpod.Running:
		return search{nowhere, errors.New("it is half-built"), "stop it, so that git can look from here: dl stop " + s.address + "; or add --force"}
	case s.folderStays():
		return search{nowhere, errors.New("it is not running, and has a worktree of its own in " + s.innerWorktree), startHint}
	case now.Down() && s.folder != "" && !s.onCopy:
		// git's config is vetted before git runs here, and a running container could change it afterwards.
		return search{site: fromHere, hint: startHint}
	}
	return search{nowhere, errors.New("it is not running"), startHint}
}

// verdict turns the outcome of a search of the place named label into a refusal, or nil. hint is the search's.
func (s stakes) verdict(label string, found git.Findings, hint string, err error) error {
	switch {
	case remote.CodeOf(err) == git.CannotKeep:
		return fault.New(fault.Failed, "%w", err).WithHint("make room there, or add --force to delete them")
	case found.Has(git.Tags) && hint != lookHint:
		// Only git in the container may ask the remote.
		return fault.New(fault.Failed, "%s %v", label, found.Obstacles).WithHint(hint)
	case found.Any() && s.folder != "" && !s.deletesFolder:
		return s.verb.Refuse(label, found.Obstacles, s.folder+" on this machine would stay")
	case found.Any():
		return s.verb.Refuse(label, found.Obstacles, "only what was pushed would stay")
	case err != nil:
		return fault.New(fault.Failed, "git cannot tell whether %s has unsaved work: %w", label, err).WithHint(hint)
	}
	return nil
}
