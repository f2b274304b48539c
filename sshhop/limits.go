package sshhop

import (
	"context"
	"fmt"
	"syscall"

	"aid/sshhop/internal/transport"
)

const (
	moreTime   = "allow more with --timeout"
	moreOutput = "allow more with --max-output"
)

func tooMuch(limit int64) string {
	return fmt.Sprintf("the command printed more than %d bytes", limit)
}

// enforceTimeout ends the command at its time limit. It returns nil if the
// command had finished in time and only the reader of its output was slow.
func (c *running) enforceTimeout(ctx context.Context) error {
	what := "the command ran longer than " + c.cmd.Timeout.String()
	if c.exit == nil {
		// The exit note may be stuck behind unread output, so only the host can tell.
		found, err := c.control(context.WithoutCancel(ctx), c.process.EndIfRunning(signalName(syscall.SIGTERM)))
		if found || err != nil {
			return c.limitReached(ctx, what, moreTime, err)
		}
	}
	if c.drain(ctx, lastOutputWait) || c.cmd.TTY && len(c.notes) > 0 {
		return nil
	}
	// The command is over, but its children hold the output open, or the link is slow.
	found, err := c.control(context.WithoutCancel(ctx), c.process.End(signalName(syscall.SIGTERM)))
	switch {
	case found || err != nil:
		return c.limitReached(ctx, what, moreTime, err)
	case c.drain(ctx, 4*lastOutputWait):
		return nil
	default:
		return transport.Fail(StageLimit, "the command has ended, but its output was still open after %v", c.cmd.Timeout).
			WithHint("redirect the output of what it leaves running, or " + moreTime)
	}
}

func (c *running) endAtOutputLimit(ctx context.Context) error {
	_, err := c.control(context.WithoutCancel(ctx), c.process.End(signalName(syscall.SIGTERM)))
	return c.limitReached(ctx, tooMuch(c.cmd.MaxOutput), moreOutput, err)
}

// limitReached passes on the output so far, and words the error. endErr is the
// outcome of ending the command.
func (c *running) limitReached(ctx context.Context, what, hint string, endErr error) error {
	if endErr != nil {
		c.drain(ctx, lastOutputWait)
		return c.mayStillRun(StageLimit, "%s, and %s %v", what, c.hop.name(), endErr)
	}
	c.drain(ctx, 4*lastOutputWait)
	return transport.Fail(StageLimit, "%s and was ended", what).WithHint(hint)
}
