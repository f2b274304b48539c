package remote

import (
	"errors"
	"strings"

	"aid/launch/internal/program"
	"aid/launch/internal/spelling"
)

// failureKey starts the line of stderr with which a script fails.
const failureKey = "dl-failure"

// FailFunction is shell code that defines "fail CODE [REASON]", which ends the script with that [Error].
const FailFunction = `fail() { printf '%s\n' "` + failureKey + ` $1 $2" >&2; exit 1; }` + "\n"

// Code is the word by which a script says why it failed. It is empty if a program failed with words of its own.
type Code string

// Error is a command that ran and failed. Any other error is the Runner's own.
type Error struct {
	Code   Code
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// CodeOf returns the code with which a script failed, or "" for any other error and for nil.
func CodeOf(err error) Code {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return ""
}

// Failure is the Error for a script that has exited with this status and stderr.
func Failure(status int, stderr string) *Error { return failureOf(program.Exited(status, stderr)) }

func failureOf(exited *program.RunError) *Error {
	for key, text := range Fields(exited.Stderr) {
		if key == failureKey {
			code, reason, _ := strings.Cut(strings.TrimSpace(text), " ")
			return &Error{Code: Code(code), Reason: spelling.Redact(reason)}
		}
	}
	return &Error{Reason: exited.Error()}
}

// typed turns a Runner's report of an exit status into an *Error.
func typed(err error) error {
	if exited, ok := errors.AsType[*program.RunError](err); ok {
		return failureOf(exited)
	}
	return err
}
