// Package fault holds the one error type of launch and its sub-packages.
package fault

import (
	"errors"
	"fmt"

	"aid/sshhop"
)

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
	// Choices is set if the line could mean several things. Each has the words to put in place of its WS and NAME.
	Choices [][]string

	cause error
}

// New builds an Error. As for fmt.Errorf, the argument of a %w is its cause.
func New(code int, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Msg: err.Error(), cause: errors.Unwrap(err)}
}

// WithHint returns a copy of e that has hint as its next step.
func (e *Error) WithHint(hint string) *Error {
	hinted := *e
	hinted.Hint = hint
	return &hinted
}

// WithChoices returns a copy of e that has those Choices.
func (e *Error) WithChoices(choices [][]string) *Error {
	chosen := *e
	chosen.Choices = choices
	return &chosen
}

func (e *Error) Error() string { return e.Msg }

// Unwrap returns the error that led to e, if any.
func (e *Error) Unwrap() error { return e.cause }

// From gives any failure its exit code and hint. It returns nil for nil.
func From(err error) *Error {
	if ours, ok := errors.AsType[*Error](err); ok || err == nil {
		return ours
	}
	failure, ok := errors.AsType[*sshhop.Error](err)
	if !ok {
		return New(NoLaunch, "%w", err).WithHint("run it again with -v to see each step")
	}
	code := NoLaunch
	switch failure.Stage {
	case sshhop.StageConfig:
		code = Usage
	case sshhop.StageNotFound:
		code = NotFound
	case sshhop.StageNoExec:
		code = NoExec
	case sshhop.StageLimit:
		code = Limit
	}
	return New(code, "%w", failure).WithHint(failure.Hint)
}

// StageOf is the stage at which a hop failed, or "" for any other error.
func StageOf(err error) sshhop.Stage {
	if failure, ok := errors.AsType[*sshhop.Error](err); ok {
		return failure.Stage
	}
	return ""
}
