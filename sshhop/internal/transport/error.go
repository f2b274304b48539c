package transport

import "fmt"

// Error is a failure in words for the user: what went wrong, and the next step.
// It is plain data, so that it can cross the keeper's socket.
type Error struct {
	Stage Stage
	Msg   string
	Hint  string
	// MayStillRun means that the command was left behind before its end was seen.
	MayStillRun bool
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
	StageNotFound Stage = "not found" // there is no such command
	StageNoExec   Stage = "no exec"   // the command cannot be run
	StageLimit    Stage = "limit"     // a time or output limit ended the command
	StageInput    Stage = "input"     // the input could not be read here
	StageOutput   Stage = "output"    // the output could not be written here
	StageLost     Stage = "link"      // the link ended under the command
	StageLeft     Stage = "left"      // the user left the command behind
)

// Fail builds an Error.
func Fail(stage Stage, hint, format string, args ...any) *Error {
	return &Error{Stage: stage, Msg: fmt.Sprintf(format, args...), Hint: hint}
}
