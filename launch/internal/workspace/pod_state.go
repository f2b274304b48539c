package workspace

import (
	"time"

	"aid/launch/internal/devpod"
)

// This file decides what entering a container takes. It does no I/O.

// buildFacts are what the files on this machine say of a workspace's last build.
type buildFacts struct {
	// recorded means that the engine has the workspace. result is nil if no build has left one.
	recorded bool
	result   *devpod.Build
	// begun is when dl began a build that it has not seen finish, or zero. The engine's
	// result outlives a failed rebuild, so dl flags each build itself.
	begun time.Time
	// lacksClone means that dl's clone is not there, and needsClone that the container mounts it too.
	lacksClone, needsClone bool
}

// buildState says whether a workspace can be entered as it is.
type buildState string

const (
	whole buildState = "whole"
	// Entering builds a workspace that is in one of these three states.
	notMade     buildState = "not made"
	cloneGone   buildState = "clone gone"
	interrupted buildState = "interrupted"
	// halfBuilt is refused: dl did not begin that build, so it does not redo it unasked.
	halfBuilt buildState = "half-built"
)

func (f buildFacts) state() buildState {
	finished := f.result != nil && !f.result.Failed && (f.begun.IsZero() || f.result.Finished.After(f.begun))
	switch {
	case !f.recorded:
		return notMade
	case finished && !f.needsClone:
		return whole
	case f.lacksClone:
		return cloneGone
	case !f.begun.IsZero():
		return interrupted
	}
	return halfBuilt
}

// startStep is what makes a whole workspace run.
type startStep string

const (
	alreadyRuns startStep = "nothing"
	engineUp    startStep = "up"
	rebuild     startStep = "rebuild"
)

// startStepFor never rebuilds a workspace that has a copy of its folder: the copy outlives
// its container, and a rebuild would overwrite it.
func startStepFor(now devpod.State, hasCopy bool) startStep {
	switch {
	case now == devpod.Running:
		return alreadyRuns
	case now == devpod.NotFound && !hasCopy:
		return rebuild
	}
	return engineUp
}

// presence says which parts of a workspace exist.
type presence struct{ container, folder bool }

// madeBetween is what a build has made. Even one that fails may leave a container or a clone.
func madeBetween(before, after presence) Made {
	switch {
	case before.container:
		return MadeNothing
	case after.folder && !before.folder:
		return MadeContainerAndClone
	case after.container:
		return MadeContainer
	}
	return MadeNothing
}
