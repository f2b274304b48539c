package sshhop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"aid/sshhop/internal/transport"
)

func signalName(sig syscall.Signal) string {
	return strings.TrimPrefix(unix.SignalName(sig), "SIG")
}

// pass sends a signal on, and leaves it to the command what to do about it.
func (c *running) pass(ctx context.Context, sig syscall.Signal) {
	c.signalled = sig
	go func() {
		if err := c.hop.aside(ctx, c.process.Signal(signalName(sig))); err != nil {
			select {
			case c.unsent <- err:
			default:
			}
		}
	}()
}

// end returns once the command's whole process group is gone.
func (c *running) end(ctx context.Context, sig syscall.Signal) error {
	if c.hop.aside(context.WithoutCancel(ctx), c.process.End(signalName(sig))) != nil {
		return c.mayStillRun(StageLost, "could not reach %s to end the command", c.hop.name())
	}
	return nil
}

func (c *running) endAtLimit(ctx context.Context, what, hint string) error {
	if c.end(ctx, syscall.SIGTERM) != nil {
		return c.mayStillRun(StageLimit, "%s, and %s does not answer", what, c.hop.name())
	}
	c.drain(2 * time.Second)
	return transport.Fail(StageLimit, hint, "%s and was ended", what)
}

// cancelled needs no word from the host if there is a pty: closing it hangs up.
func (c *running) cancelled(ctx context.Context) (int, error) {
	if !c.cmd.TTY && !c.cmd.Resumable {
		if err := c.end(ctx, syscall.SIGTERM); err != nil {
			return 0, err
		}
	}
	return 0, transport.Fail(StageLeft, "run it again", "the command on %s was called off", c.hop.name())
}

func (c *running) mayStillRun(stage Stage, format string, args ...any) error {
	if c.cmd.TTY && stage == StageLost {
		return transport.Fail(stage, "with --persist a command outlives its connection", format, args...)
	}
	return transport.Fail(stage, "check on "+c.hop.name()+" before you run it again", format+"; the command may still run there", args...)
}

func (c *running) outputFailed(ctx context.Context, err error) (int, error) {
	if errors.Is(err, errTooMuch) {
		return 0, c.endAtLimit(ctx, tooMuch(c.cmd.MaxOutput), moreOutput)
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

const moreOutput = "allow more with --max-output"

func tooMuch(limit int64) string {
	return fmt.Sprintf("the command printed more than %d bytes", limit)
}

// outputLost is the result of a command that is over, but whose output was not all passed on.
func (c *running) outputLost(err error) (int, error) {
	switch {
	case errors.Is(err, syscall.EPIPE):
		return 128 + int(syscall.SIGPIPE), nil // silent, as a local command would be
	case c.hungUp(err):
		return 128 + int(syscall.SIGHUP), nil
	case errors.Is(err, errTooMuch):
		return 0, transport.Fail(StageLimit, moreOutput, "%s", tooMuch(c.cmd.MaxOutput))
	default:
		return 0, transport.Fail(transport.StageOutput, "check where the output goes", "cannot pass on the command's output: %v", err)
	}
}
