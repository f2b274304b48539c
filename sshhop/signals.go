package sshhop

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signalState is what a monitor keeps once a signal has been passed on. It is up
// to the command what to do about that signal. But whoever sent it must not be
// kept waiting by a reader that takes no output, nor by the command's children.
type signalState struct {
	last syscall.Signal
	// snapshot gets what the script for that signal has printed.
	snapshot <-chan string

	stallCheck <-chan time.Time // when to call checkStall
	writes     int64            // the output's progress at the signal, or at the last check
	rechecked  bool

	idleCheck <-chan time.Time // when to call checkIdle; nil until the command has exited
}

func (m *monitor) onSignal(ctx context.Context, sig syscall.Signal) *outcome {
	if m.signalled.idleCheck != nil {
		return finished(signalStatus(sig), nil) // only a child is left, which ignores signals and keeps printing
	}
	snapshot := make(chan string, 1)
	go func() {
		var printed strings.Builder
		_, err := controlled(m.hop.conn.control(ctx, m.process.Signal(signalName(sig)), &printed))
		snapshot <- printed.String()
		if err != nil {
			select {
			case m.unsent <- err:
			default:
			}
		}
	}()
	writes, _ := m.out.progress()
	m.signalled = signalState{last: sig, snapshot: snapshot, stallCheck: time.After(stallWait), writes: writes}
	return nil
}

// checkStall ends the command if the reader of its output has taken nothing since
// the last look. The exit note would be stuck behind that output for ever.
func (m *monitor) checkStall(ctx context.Context) *outcome {
	s := &m.signalled
	writes, blocked := m.out.progress()
	switch {
	case blocked && writes == s.writes:
		return finished(signalStatus(s.last), m.end(ctx, s.last))
	case blocked && !s.rechecked:
		s.stallCheck, s.writes, s.rechecked = time.After(stallWait), writes, true
	case m.exit != nil:
		s.idleCheck = time.After(0)
	}
	return nil
}

// exitedAfterSignal ends the children of a command that the signal killed, since
// it had no chance to. Those that outlive a HUP, though, were started with nohup
// in order to.
func (m *monitor) exitedAfterSignal(ctx context.Context) {
	if sig := m.signalled.last; sig != syscall.SIGHUP && m.exit.Arg(0) == signalStatus(sig) {
		var snapshot string
		if m.cmd.TTY {
			snapshot = <-m.signalled.snapshot
		}
		_, _ = m.control(context.WithoutCancel(ctx), m.process.EndRemains("TERM", snapshot)) // the command itself is over
	}
	m.signalled.idleCheck = time.After(lastOutputWait)
}

// checkIdle stops waiting for children that hold the output open, once no output
// is on its way. To be sure of that it asks the host for an answer, which would
// come after any output that a slow link has held up.
func (m *monitor) checkIdle(ctx context.Context) *outcome {
	if before, blocked := m.out.progress(); !blocked {
		_, err := m.hop.conn.control(ctx, "exit\n", nil)
		if after, blocked := m.out.progress(); !errors.Is(err, context.DeadlineExceeded) && after == before && !blocked {
			return finished(m.result())
		}
	}
	m.signalled.idleCheck = time.After(lastOutputWait)
	return nil
}

// signalledError means that a signal cancelled a command before it started.
type signalledError struct{ sig syscall.Signal }

func (e signalledError) Error() string { return "cancelled by SIG" + signalName(e.sig) }

func signalName(sig syscall.Signal) string {
	return strings.TrimPrefix(unix.SignalName(sig), "SIG")
}

// cancelOnSignal ends a context at the first signal. caught stops listening,
// and returns that signal or 0.
func cancelOnSignal(ctx context.Context, signals <-chan os.Signal) (_ context.Context, caught func() syscall.Signal) {
	ctx, cancel := context.WithCancel(ctx)
	got := make(chan syscall.Signal, 1)
	go func() {
		defer close(got)
		select {
		case sig := <-signals:
			got <- number(sig)
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, func() syscall.Signal {
		cancel()
		return <-got
	}
}

// number takes a signal that is not one of Unix for TERM.
func number(sig os.Signal) syscall.Signal {
	if n, ok := sig.(syscall.Signal); ok {
		return n
	}
	return syscall.SIGTERM
}
