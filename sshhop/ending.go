package sshhop

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// Why a command could not be signalled or ended. Each follows the host's name in a message.
var (
	errNoAnswer = errors.New("does not answer")
	errRefused  = errors.New("could not end it")
)

// control runs one of the scripts of a shell.Process, and reports whether it
// found a process to act on.
func (m *monitor) control(ctx context.Context, script string) (found bool, err error) {
	return controlled(m.hop.conn.control(ctx, script, nil))
}

// controlled reads the result of such a script.
func controlled(status int, err error) (found bool, _ error) {
	switch {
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

// end returns once the command and the processes that it started are gone.
func (m *monitor) end(ctx context.Context, sig syscall.Signal) error {
	if _, err := m.control(context.WithoutCancel(ctx), m.process.End(signalName(sig))); err != nil {
		return m.mayStillRun(StageLost, "the command had to stop, and %s %v", m.hop.name(), err)
	}
	return nil
}

// cancelled ends the command once ctx has ended. A pty needs no script for that,
// since closing it hangs up, and a Resumable command is meant to be left.
func (m *monitor) cancelled(ctx context.Context) error {
	if !m.cmd.TTY && !m.cmd.Resumable {
		if err := m.end(ctx, syscall.SIGTERM); err != nil {
			return err
		}
	}
	return m.calledOff()
}

// ErrSessionClosed is the cause of the error for a command whose session the server closed,
// as sshd's ChannelTimeout does. The connection is still up. It counts as [Dropped].
var ErrSessionClosed = errors.New("closed the session")

// sessionClosed ends a command that the server has left running with nobody to hear it.
// A Resumable one with a pty has had its hang-up, and its caller is in a hurry to return.
func (m *monitor) sessionClosed(ctx context.Context) error {
	const hint = "if sshd there has a ChannelTimeout, raise it, or use --persist for a command that is quiet for so long"
	if !m.cmd.TTY || !m.cmd.Resumable {
		if _, err := m.control(context.WithoutCancel(ctx), m.process.End("HUP")); err != nil {
			return m.mayStillRun(StageLost, "%s %w, and %v", m.hop.name(), ErrSessionClosed, err)
		}
	}
	return transport.Fail(StageLost, "%s %w, so the command was ended", m.hop.name(), ErrSessionClosed).WithHint(hint)
}

// mayStillRun is the error for a command that dl has to leave without having
// seen its end. Even one with a pty runs on until the host notices the hang-up,
// which after a silent drop can take hours.
func (m *monitor) mayStillRun(stage Stage, format string, args ...any) error {
	hint := fmt.Sprintf("check for process %d on %s before you run it again", m.process.PID, m.hop.name())
	if m.cmd.TTY && stage == StageLost && !m.cmd.Resumable {
		hint += "; with --persist you can return to a command after a drop"
	}
	failure := transport.Fail(stage, format+"; the command may still run there", args...).WithHint(hint)
	failure.MayStillRun = true
	return failure
}

// inputFailed ends the command, which must not take a part of its input for the whole.
func (m *monitor) inputFailed(ctx context.Context, cause error) error {
	if err := m.end(ctx, syscall.SIGTERM); err != nil {
		return m.mayStillRun(StageLost, "cannot read the command's input: %v", cause)
	}
	return inputLost(cause)
}

func inputLost(cause error) error {
	return transport.Fail(transport.StageInput, "cannot read the command's input: %w", cause).
		WithHint("check where the input comes from, or add </dev/null")
}

// outputFailed ends a command whose output can no longer be passed on, with the
// signal that a local command would get.
func (m *monitor) outputFailed(ctx context.Context, err error) (int, error) {
	if errors.Is(err, errTooMuch) {
		return 0, m.endAtOutputLimit(ctx)
	}
	sig := syscall.SIGPIPE
	if m.hungUp(err) {
		sig = syscall.SIGHUP
	}
	if m.cmd.TTY && sig == syscall.SIGHUP {
		// Closing the session passes a hang-up on too, but dropbear keeps the pty open
		// until the command or the connection ends.
		_, _ = m.control(ctx, m.process.Signal(signalName(sig)))
	} else if err := m.end(ctx, sig); err != nil {
		return 0, err
	}
	return m.outputLost(err)
}

func (m *monitor) hungUp(err error) bool { return m.toTerminal && errors.Is(err, syscall.EIO) }

// outputLost is the result of a command that is over, but whose output was not all passed on.
func (m *monitor) outputLost(err error) (int, error) {
	switch {
	case errors.Is(err, syscall.EPIPE):
		return signalStatus(syscall.SIGPIPE), nil // silent, as a local command would be
	case m.hungUp(err):
		return signalStatus(syscall.SIGHUP), nil
	case errors.Is(err, errTooMuch):
		return 0, transport.Fail(StageLimit, "%s", tooMuch(m.cmd.MaxOutput)).WithHint(moreOutput)
	default:
		return 0, transport.Fail(transport.StageOutput, "cannot pass on the command's output: %w", err).
			WithHint("check where the output goes")
	}
}
