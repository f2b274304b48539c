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
func (m *monitor) enforceTimeout(ctx context.Context) error {
	what := "the command ran longer than " + m.cmd.Timeout.String()
	if m.exit == nil {
		// The exit note may be stuck behind unread output, so only the host can tell.
		found, err := m.control(context.WithoutCancel(ctx), m.process.EndIfRunning(signalName(syscall.SIGTERM)))
		if found || err != nil {
			return m.limitReached(ctx, what, moreTime, err)
		}
	}
	if m.drain(ctx, lastOutputWait) || m.cmd.TTY && len(m.notes) > 0 {
		return nil
	}
	// The command is over, but its children hold the output open, or the link is slow.
	found, err := m.control(context.WithoutCancel(ctx), m.process.End(signalName(syscall.SIGTERM)))
	switch {
	case found || err != nil:
		return m.limitReached(ctx, what, moreTime, err)
	case m.drain(ctx, endedOutputWait):
		return nil
	default:
		return transport.Fail(StageLimit, "the command has ended, but its output was still open after %v", m.cmd.Timeout).
			WithHint("redirect the output of what it leaves running, or " + moreTime)
	}
}

func (m *monitor) endAtOutputLimit(ctx context.Context) error {
	_, err := m.control(context.WithoutCancel(ctx), m.process.End(signalName(syscall.SIGTERM)))
	return m.limitReached(ctx, tooMuch(m.cmd.MaxOutput), moreOutput, err)
}

// limitReached passes on the output so far, and returns the error. endErr is the
// outcome of ending the command.
func (m *monitor) limitReached(ctx context.Context, what, hint string, endErr error) error {
	if endErr != nil {
		m.drain(ctx, lastOutputWait)
		return m.mayStillRun(StageLimit, "%s, and %s %v", what, m.hop.name(), endErr)
	}
	m.drain(ctx, endedOutputWait)
	return transport.Fail(StageLimit, "%s and was ended", what).WithHint(hint)
}
