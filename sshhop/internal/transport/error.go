package transport

import (
	"errors"
	"fmt"
)

// Error is a failure in words for the user: what went wrong, and the next step.
// All but its cause can cross the keeper's socket.
type Error struct {
	Stage Stage
	Msg   string
	Hint  string
	// MayStillRun means that the command was left behind before its end was seen.
	MayStillRun bool
	// MaybeBarred means that this machine's own dial failed as one does that macOS keeps off the local network.
	MaybeBarred bool

	cause error
}

func (e *Error) Error() string { return e.Msg }

// Stage is the step of a launch that failed.
type Stage string

// The stages, in the order that a launch passes them.
const (
	StageConfig   Stage = "config"    // the ssh config or a flag is wrong
	StageNetwork  Stage = "network"   // the host was not reached, or said nothing
	StageProxy    Stage = "proxy"     // a ProxyCommand ended before the server spoke
	StageHostKey  Stage = "host key"  // the host is not trusted
	StageLogin    Stage = "login"     // the host refused the user
	StageForward  Stage = "forward"   // a forward could not be made
	StageShell    Stage = "shell"     // the login shell did not run Line
	StageDir      Stage = "directory" // the working directory cannot be entered
	StageDeclined Stage = "declined"  // the command's own Enter or Setup chose not to start it
	StageNotFound Stage = "not found" // there is no such command
	StageNoExec   Stage = "no exec"   // the command cannot be run
	StageLimit    Stage = "limit"     // a time or output limit ended the command
	StageInput    Stage = "input"     // the input could not be read here
	StageOutput   Stage = "output"    // the output could not be written here
	StageLost     Stage = "link"      // the link ended under the command
	StageLeft     Stage = "left"      // the user left the command behind
)

// Fail builds an Error. As for fmt.Errorf, the argument of a %w is its cause.
func Fail(stage Stage, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Stage: stage, Msg: err.Error(), cause: errors.Unwrap(err)}
}

// WithHint returns a copy of e that has hint as its next step.
func (e *Error) WithHint(hint string) *Error {
	hinted := *e
	hinted.Hint = hint
	return &hinted
}

// Unwrap returns the error that led to e, if any.
func (e *Error) Unwrap() error { return e.cause }
