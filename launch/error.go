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

// asError gives any failure its exit code. It keeps nil as it is.
func asError(err error) error {
	if err == nil {
		return nil
	}
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	failure, ok := errors.AsType[*sshhop.Error](err)
	if !ok {
		return fault.New(fault.NoLaunch, "run it again with -v to see each step", "%v", err)
	}
	code := fault.NoLaunch
	switch failure.Stage {
	case sshhop.StageConfig:
		code = fault.Usage
	case sshhop.StageNotFound:
		code = fault.NotFound
	case sshhop.StageNoExec:
		code = fault.NoExec
	case sshhop.StageLimit:
		code = fault.Limit
	}
	return &Error{Code: code, Msg: failure.Msg, Hint: failure.Hint}
}

// stageOf is the stage at which a hop failed, or "" for any other error.
func stageOf(err error) sshhop.Stage {
	if failure, ok := errors.AsType[*sshhop.Error](err); ok {
		return failure.Stage
	}
	return ""
}

// mayStillRun reports whether a hop failed without seeing its command end.
func mayStillRun(err error) bool {
	failure, ok := errors.AsType[*sshhop.Error](err)
	return ok && (failure.MayStillRun || failure.Stage == sshhop.StageLost || failure.Stage == sshhop.StageLeft)
}
