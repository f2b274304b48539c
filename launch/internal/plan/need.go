package plan

import (
	"context"
	"errors"
	"os"

	"aid/launch/internal/fault"
	"aid/sshhop"
)

// Need is something that must hold in the workspace before the command starts.
//
// Asking first would cost every launch a round trip. So the launch assumes that it holds,
// and carries a check. If the workspace declines, [Start] calls Mend and launches again.
type Need struct {
	Kind Kind
	// Script has the check, which runs [Kind.Decline]. That goes in Verify, unless it leads on to another
	// directory. There is none if Go code returns a [DeclinedError] instead, or if missingNeed knows the hop's own error.
	Script
	// Unmet means that it is known not to hold, so that no launch is tried before Mend.
	Unmet bool
	// Mend makes it hold, or says why it cannot. It may be nil if there is nothing left to check.
	Mend func(context.Context, Refusal) error
	// ForwardsSignals means that Mend passes them on to a program, which may want to tidy up.
	ForwardsSignals bool
}

// Kind says what is needed.
type Kind string

// The kinds.
const (
	Worktree Kind = "worktree" // the branch's worktree is ready
	OnCreate Kind = "created"  // on_create has succeeded in the copy or worktree
	Trust    Kind = "trust"    // the agent trusts the folder
	Files    Kind = "files"    // the user's instructions are in place
	Settings Kind = "settings" // the user's own settings file there is merged with their preferences
	Agent    Kind = "agent"    // the agent is installed
	Holder   Kind = "holder"   // a holder can run there
	Session  Kind = "session"  // the sessions there are as dl expects
)

// Decline is the shell command with which a check refuses the launch.
func (k Kind) Decline() string { return "hop_decline " + string(k) }

// DeclinedError is the error of a launch that has started nothing, for want of a need.
type DeclinedError struct {
	Kind Kind
	// Cause is what the user is told if that is not mended.
	Cause error
}

func (d *DeclinedError) Error() string { return d.Cause.Error() }

// Unwrap returns the cause.
func (d *DeclinedError) Unwrap() error { return d.Cause }

// Refusal is what Mend is told.
type Refusal struct {
	Plan Plan
	// Cause is the launch's error. It is nil if the need was Unmet.
	Cause error
	// Signals is nil unless the need ForwardsSignals.
	Signals <-chan os.Signal
}

// missingNeed returns the kind of need for want of which a launch has failed, or "".
func missingNeed(err error) Kind {
	if declined, ok := errors.AsType[*DeclinedError](err); ok {
		return declined.Kind
	}
	if declined, ok := errors.AsType[*sshhop.DeclinedError](err); ok {
		return Kind(declined.Reason)
	}
	switch fault.StageOf(err) {
	case sshhop.StageDir: // a --cwd may exist only on the branch
		return Worktree
	case sshhop.StageNotFound:
		return Agent
	}
	return ""
}
