package launch

import (
	"errors"

	"aid/launch/internal/fault"
	"aid/sshhop"
)

// Error is every error that this package returns: an exit Code, a Msg that
// says what went wrong, and a Hint with the next step. An empty Msg means that
// there is nothing to say, as after Ctrl-C.
type Error = fault.Error

// asError is fault.From for a function that returns an error.
func asError(err error) error {
	if err == nil {
		return nil
	}
	return fault.From(err)
}

// verbError is asError for a verb, which fails with 1 where a launch would with 255.
func verbError(err error) error {
	failure := fault.From(err)
	if failure != nil && failure.Code == fault.NoLaunch {
		return fault.New(fault.Failed, "%w", failure).WithHint(failure.Hint)
	}
	return asError(err)
}

// endUnseen reports whether a hop failed without seeing its command end.
func endUnseen(err error) bool {
	failure, ok := errors.AsType[*sshhop.Error](err)
	return ok && (failure.MayStillRun || failure.Stage == sshhop.StageLost || failure.Stage == sshhop.StageLeft)
}
