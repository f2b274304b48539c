package sshhop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

func signalName(sig syscall.Signal) string {
	return strings.TrimPrefix(unix.SignalName(sig), "SIG")
}

// Why a command could not be signalled or ended. Each follows the host's name in a message.
var (
	errNoAnswer = errors.New("does not answer")
	errRefused  = errors.New("could not end it")
)

// control runs one of the scripts of a shell.Process, and reports whether it
// found a process to act on.
func (c *running) control(ctx context.Context, script string) (found bool, err error) {
	switch status, err := c.hop.control(ctx, script); {
	case stageOf(err) == transport.StageShell:
		return false, errRefused
	case err != nil:
		return false, errNoAnswer
	case status != 0 && status != shell.AlreadyGone:
		return false, errRefused // as on a host that can start no more processes
	default:
		return status == 0, nil
	}
}

// pass sends a signal on, and leaves it to the command what to do about it.
func (c *running) pass(ctx context.Context, sig syscall.Signal) {
	c.signalled = sig
	go func() {
		if _, err := c.control(ctx, c.process.Signal(signalName(sig))); err != nil {
			select {
			case c.unsent <- err:
			default:
			}
		}
	}()
}

// end returns once the command and the processes that it started are gone.
func (c *running) end(ctx context.Context, sig syscall.Signal) error {
	if _, err := c.control(context.WithoutCancel(ctx), c.process.End(signalName(sig))); err != nil {
		return c.mayStillRun(StageLost, "the command had to stop, and %s %v", c.hop.name(), err)
	}
	return nil
}

// cancelled needs no word from the host if there is a pty: closing it hangs up.
func (c *running) cancelled(ctx context.Context) (int, error) {
	if !c.cmd.TTY && !c.cmd.Resumable {
		if err := c.end(ctx, syscall.SIGTERM); err != nil {
			return 0, err
		}
	}
	return 0, transport.Fail(StageLeft, "the command on %s was called off", c.hop.name()).WithHint("run it again")
}

// mayStillRun is the error for a command that dl has to leave without having
// seen its end. Even one with a pty runs on until the host notices the hang-up,
// which after a silent drop can take hours.
func (c *running) mayStillRun(stage Stage, format string, args ...any) error {
	hint := fmt.Sprintf("check for process %d on %s before you run it again", c.process.PID, c.hop.name())
	if c.cmd.TTY && stage == StageLost && !c.cmd.Resumable {
		hint += "; with --persist you can return to a command after a drop"
	}
	failure := transport.Fail(stage, format+"; the command may still run there", args...).WithHint(hint)
	failure.MayStillRun = true
	return failure
}

// inputFailed ends the command, which must not take a part of its input for the whole.
func (c *running) inputFailed(ctx context.Context, cause error) error {
	if err := c.end(ctx, syscall.SIGTERM); err != nil {
		return c.mayStillRun(StageLost, "cannot read the command's input: %v", cause)
	}
	return inputLost(cause)
}

func inputLost(cause error) error {
	return transport.Fail(transport.StageInput, "cannot read the command's input: %w", cause).
		WithHint("check where the input comes from, or add </dev/null")
}

func (c *running) outputFailed(ctx context.Context, err error) (int, error) {
	if errors.Is(err, errTooMuch) {
		return 0, c.endAtOutputLimit(ctx)
	}
	// A terminal that has gone is a hang-up, which closing a pty passes on.
	sig := syscall.SIGPIPE
	if c.hungUp(err) {
		sig = syscall.SIGHUP
	}
	if !c.cmd.TTY || sig != syscall.SIGHUP {
		if err := c.end(ctx, sig); err != nil {
			return 0, err
		}
	}
	return c.outputLost(err)
}

func (c *running) hungUp(err error) bool { return c.onScreen && errors.Is(err, syscall.EIO) }

// outputLost is the result of a command that is over, but whose output was not all passed on.
func (c *running) outputLost(err error) (int, error) {
	switch {
	case errors.Is(err, syscall.EPIPE):
		return 128 + int(syscall.SIGPIPE), nil // silent, as a local command would be
	case c.hungUp(err):
		return 128 + int(syscall.SIGHUP), nil
	case errors.Is(err, errTooMuch):
		return 0, transport.Fail(StageLimit, "%s", tooMuch(c.cmd.MaxOutput)).WithHint(moreOutput)
	default:
		return 0, transport.Fail(transport.StageOutput, "cannot pass on the command's output: %w", err).
			WithHint("check where the output goes")
	}
}
