// Package status holds what a launch is doing, as a value that others can follow.
//
// The steps of a launch post to a [Board], and a reader takes a [Status] from it
// whenever it has changed. Nothing here knows who that reader is.
package status

import (
	"time"

	"aid/agents"
)

// Phase is how far a launch has come.
type Phase int

// The phases. A persistent session can go from Running to Offline and back many times.
const (
	// Connecting covers all that comes before the command starts, such as a build.
	Connecting Phase = iota
	Running
	Offline
)

// Status is what a launch is doing at one moment.
type Status struct {
	Phase Phase
	// Since is when the phase began.
	Since time.Time
	// Step is the slow step in hand, in the words of its progress line, or "".
	Step string
	// Asking means that a question of dl's own waits for the user, in any phase.
	Asking bool
	// InputDropped means that the current drop of the link has cost some input.
	InputDropped bool
	// Obscured means that a notice of dl's hides a part of the command's screen.
	Obscured bool
	Output

	// handled is nil unless a post waits for the reader to act on this status.
	handled chan struct{}
}

// Output is what the command's output tells.
type Output struct {
	// Shown means that the command has shown something since it began Running, or came back.
	Shown bool
	// Activity is the agent's. While Offline, it is what that was when the link dropped.
	Activity agents.Activity
}
