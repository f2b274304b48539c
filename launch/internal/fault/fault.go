// Package fault holds the one error type of launch and its sub-packages.
package fault

import "fmt"

// The exit codes that dl gives for itself.
const (
	Failed   = 1   // a verb failed or refused
	Usage    = 2   // bad usage or bad config
	Limit    = 124 // a time or output limit ended the command
	NoExec   = 126 // the command could not be run
	NotFound = 127 // the command was not found
	NoLaunch = 255 // the command never started, or the link was lost
)

// Error is a failure in words for the user: what went wrong, and the next step.
type Error struct {
	Code int
	Msg  string
	Hint string
}

func (e *Error) Error() string { return e.Msg }

// New builds an Error.
func New(code int, hint, format string, args ...any) *Error {
	return &Error{Code: code, Msg: fmt.Sprintf(format, args...), Hint: hint}
}
