package sshhop

import (
	"context"
	"io"
	"os"
	"syscall"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/stdio"
	"aid/sshhop/internal/transport"
)

// monitor follows a command from its start to its end. It passes signals on,
// enforces the limits, and works out the result. It knows nothing of the local
// terminal: a foreground adds that, through the fields that say so.
//
// Only the goroutine that calls follow changes it. Others use its channels.
type monitor struct {
	*run
	*attempt
	out *output

	signals  chan os.Signal // the one that came during the start
	unsent   chan error     // a signal did not get through
	inputErr chan error     // the input could not be read

	// A foreground sets these before follow is called.
	left       <-chan error        // the user typed the escape
	onSuspend  func(resume func()) // runs when the command has stopped
	toTerminal bool                // stdout is a terminal

	exit      *shell.Note // nil until the supervisor reports the command's end
	signalled signalState
	impatient bool // the caller no longer wants to wait for output
}

func newMonitor(r *run, a *attempt) *monitor {
	return &monitor{
		run: r, attempt: a, out: &output{limit: r.cmd.MaxOutput, tap: r.hop.advice.tapFor(r.cmd, r.streams), failed: make(chan error, 1)},
		signals: make(chan os.Signal, 1), unsent: make(chan error, 1), inputErr: make(chan error, 1),
	}
}

// outcome is what Run returns. The handlers of follow's events return nil for
// as long as there is none.
type outcome struct {
	status int
	err    error
}

func finished(status int, err error) *outcome { return &outcome{status, err} }

func failed(err error) *outcome {
	if err == nil {
		return nil
	}
	return &outcome{err: err}
}

// signalStatus is the exit status of a command that sig has ended.
func signalStatus(sig syscall.Signal) int { return 128 + int(sig) }

// follow lets the command's output flow, and handles events until one of them
// settles the outcome. No more output is passed on after that.
func (m *monitor) follow(ctx context.Context) (int, error) {
	m.accept(stream{m.out, m.streams.stdout()}, stream{m.out, stdio.Writer(m.streams.Stderr)})
	defer m.out.close()

	var timeout <-chan time.Time
	if m.cmd.Timeout > 0 {
		timeout = time.After(m.cmd.Timeout)
	}
	// The end of the output only counts once the session has ended in good order.
	var sessionOver, drained <-chan struct{} = m.over, nil
	var result *outcome
	for result == nil {
		select {
		// From the host.
		case note := <-m.notes:
			result = m.onNote(ctx, note)
		case <-sessionOver:
			if m.lost {
				return m.afterLoss(ctx)
			}
			sessionOver, drained = nil, m.drained
		case <-drained:
			status, err := m.result()
			if err == nil && m.exit == nil && status == transport.NoStatus {
				return 0, m.sessionClosed(ctx)
			}
			return status, err

		// Signals, and what follows from one.
		case sig := <-m.streams.Signals:
			result = m.onSignal(ctx, number(sig))
		case sig := <-m.signals:
			result = m.onSignal(ctx, number(sig))
		case <-m.signalled.stallCheck:
			result = m.checkStall(ctx)
		case <-m.signalled.idleCheck:
			result = m.checkIdle(ctx)
		case <-m.unsent:
			return 0, m.mayStillRun(StageLost, "could not pass the signal on to %s", m.hop.name())

		// Reasons to stop from this side.
		case <-timeout:
			result = failed(m.enforceTimeout(ctx))
		case err := <-m.inputErr:
			return 0, m.inputFailed(ctx, err)
		case err := <-m.out.failed:
			return m.outputFailed(ctx, err)
		case how := <-m.left:
			return 0, transport.Fail(StageLeft, "left %s %w", m.hop.name(), how).
				WithHint("run the same line to connect again; if the link was dead, the command may still run there")
		case <-ctx.Done():
			return 0, m.cancelled(ctx)
		}
	}
	return result.status, result.err
}

// onNote handles the supervisor's report that the command has stopped or ended.
func (m *monitor) onNote(ctx context.Context, note shell.Note) *outcome {
	if note.Kind == shell.Stop {
		resume := func() { _, _ = io.WriteString(m.attempt, "\n") } // a lost link shows elsewhere
		if m.onSuspend == nil {
			resume()
		} else {
			m.onSuspend(resume)
		}
		return nil
	}
	m.exit = &note
	if m.signalled.last != 0 {
		m.exitedAfterSignal(ctx)
	}
	// A pty has one stream, in which this note comes after all the output.
	if m.cmd.TTY {
		return finished(m.result())
	}
	return nil
}

func (m *monitor) resize(size Size) {
	if m.cmd.TTY && size.Cols > 0 {
		_ = m.Resize(size) // a lost link shows elsewhere
	}
}

// result is the outcome of a command that is over. The status comes from the
// exit note, or from the session if the supervisor was killed before it sent one.
func (m *monitor) result() (int, error) {
	select {
	case err := <-m.out.failed:
		return m.outputLost(err)
	case err := <-m.inputErr:
		return 0, inputLost(err)
	default:
	}
	for m.exit == nil && len(m.notes) > 0 {
		if note := <-m.notes; note.Kind == shell.Exit {
			m.exit = &note
		}
	}
	if m.exit != nil {
		return m.exit.Arg(0), nil
	}
	return m.status, nil
}

// afterLoss is the outcome once the link has dropped. With a pty, an exit note
// that got through shows that nothing is missing.
func (m *monitor) afterLoss(ctx context.Context) (int, error) {
	m.drain(ctx, lastOutputWait)
	if !isQuiet(ctx) { // the command in the foreground is the one whose connection has the forwards
		m.hop.conn.noteLost(m.process)
	}
	if m.cmd.TTY && len(m.notes) > 0 {
		if note := <-m.notes; note.Kind == shell.Exit {
			return note.Arg(0), nil
		}
	}
	return 0, m.mayStillRun(StageLost, "lost the connection to %s", m.hop.name())
}

// maxInFlight is more than all the buffers between a command and dl hold.
const maxInFlight = 16 << 20

// drain lets the output that is on its way through, and reports whether that
// was the end of it. Time spent waiting for the reader does not count towards
// limit, so a slow reader loses nothing. A signal or the end of ctx cuts
// this wait short, and all later ones.
func (m *monitor) drain(ctx context.Context, limit time.Duration) bool {
	tick := time.NewTicker(drainStep)
	defer tick.Stop()
	for before := m.out.total.Load(); limit > 0 && !m.impatient && m.out.total.Load()-before < maxInFlight; {
		select {
		case <-m.drained:
			return true
		case <-m.streams.Signals:
			m.impatient = true
		case <-m.signals:
			m.impatient = true
		case <-ctx.Done():
			m.impatient = true
		case <-tick.C:
			if _, blocked := m.out.progress(); !blocked {
				limit -= drainStep
			}
		}
	}
	return false
}
