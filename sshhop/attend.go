package sshhop

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/stdio"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// running is a command from its start to its end.
type running struct {
	*run
	*attempt
	out      *output
	left     chan struct{}
	onScreen bool   // stdout was a terminal at the start
	release  func() // gives the terminal back

	exit      *shell.Note
	signalled syscall.Signal // the last one passed on
	unsent    chan error     // a signal did not get through
	unread    chan error     // the input failed
	impatient bool           // the caller no longer wants to wait for output
}

// attend stays with a started command. early is a signal that came meanwhile.
func (r *run) attend(ctx context.Context, a *attempt, early syscall.Signal) (int, error) {
	c := &running{
		run: r, attempt: a, out: &output{limit: r.cmd.MaxOutput, failed: make(chan error, 1)},
		left: make(chan struct{}, 1), unsent: make(chan error, 1), unread: make(chan error, 1),
		onScreen: r.screen() != nil,
	}
	defer a.discard()
	if r.cmd.Started != nil {
		r.cmd.Started()
	}

	// Asking for SIGPIPE makes a closed stdout an error, not this process's end.
	events := make(chan os.Signal, 2)
	signal.Notify(events, syscall.SIGPIPE)
	defer func() { go signal.Stop(events) }() // it is slow, and nothing depends on it
	if r.cmd.TTY {
		signal.Notify(events, syscall.SIGWINCH)
		c.resize()
		if c.onScreen {
			c.out.screen = &tty.Screen{}
		}
	}
	stdout, stderr := stdio.Writer(r.cmd.Stdout), stdio.Writer(r.cmd.Stderr)
	c.release = r.takeInput(a, c.left, c.unread)
	defer func() {
		if reset := c.out.close(); len(reset) > 0 {
			_, _ = stdout.Write(reset) // the terminal may be gone
		}
		c.release()
	}()
	a.accept(stream{c.out, stdout}, stream{c.out, stderr})
	if early != 0 {
		c.pass(ctx, early)
	}
	return c.follow(ctx, events)
}

func (c *running) follow(ctx context.Context, events <-chan os.Signal) (int, error) {
	var timeout, stalled, lingering <-chan time.Time
	if c.cmd.Timeout > 0 {
		timeout = time.After(c.cmd.Timeout)
	}
	var drained <-chan struct{}
	var mark int64
	var looks int // for a stall, since the last signal
	for over := c.over; ; {
		select {
		case note := <-c.notes:
			if c.handleNote(ctx, note) {
				return c.result()
			}
			if c.exit != nil && c.signalled != 0 {
				lingering = time.After(lastOutputWait)
			}
		case <-lingering:
			// Whoever sent a signal does not want to wait for the command's children.
			if c.outputIdle(ctx) {
				return c.result()
			}
			lingering = time.After(lastOutputWait)
		case <-over:
			if c.lost {
				return c.afterLoss(ctx)
			}
			over, drained = nil, c.drained
		case <-drained:
			return c.result()
		case event := <-events:
			if event == syscall.SIGWINCH {
				c.resize()
			}
		case sig := <-c.cmd.Signals:
			if lingering != nil {
				return 128 + int(number(sig)), nil // a child that ignores signals keeps printing
			}
			c.pass(ctx, number(sig))
			mark, _ = c.out.progress()
			stalled, looks = time.After(time.Second), 0
		case <-stalled:
			// Behind a reader that takes nothing, the command's end would never be seen.
			now, blocked := c.out.progress()
			if blocked && now == mark {
				return 128 + int(c.signalled), c.end(ctx, c.signalled)
			}
			if mark, looks = now, looks+1; blocked && looks < 2 {
				stalled = time.After(time.Second)
			} else if c.exit != nil {
				lingering = time.After(0)
			}
		case <-c.unsent:
			return 0, c.mayStillRun(StageLost, "could not pass the signal on to %s", c.hop.name())
		case <-timeout:
			if err := c.enforceTimeout(ctx); err != nil {
				return 0, err
			}
		case err := <-c.unread:
			return 0, c.inputFailed(ctx, err)
		case err := <-c.out.failed:
			return c.outputFailed(ctx, err)
		case <-c.left:
			return 0, transport.Fail(StageLeft, "left %s at your request", c.hop.name()).
				WithHint("run the same line to connect again; if the link was dead, the command may still run there")
		case <-ctx.Done():
			return c.cancelled(ctx)
		}
	}
}

// handleNote acts on a note, and reports whether there is nothing more to wait for.
func (c *running) handleNote(ctx context.Context, note shell.Note) (done bool) {
	if note.Kind == shell.Stop {
		c.suspend()
		return false
	}
	c.exit = &note
	// A command that died of the signal had no chance to end its children. Those
	// that outlive a HUP, though, were started with nohup in order to.
	if c.signalled != 0 && c.signalled != syscall.SIGHUP && note.Arg(0) == 128+int(c.signalled) {
		_ = c.end(ctx, syscall.SIGTERM) // the command itself is over
	}
	return c.cmd.TTY // where the note comes after all the output
}

// outputIdle reports whether no output is on its way. It asks the host for an
// answer, which would come after any output that a slow link has held up.
func (c *running) outputIdle(ctx context.Context) bool {
	mark, blocked := c.out.progress()
	if blocked {
		return false
	}
	_, err := c.hop.control(ctx, "exit\n")
	now, blocked := c.out.progress()
	return !errors.Is(err, context.DeadlineExceeded) && now == mark && !blocked
}

// suspend follows the command into the background, and brings it back with fg.
func (c *running) suspend() {
	if c.terminal != nil {
		c.release()
		tty.Suspend()
		c.release = c.takeInput(c.attempt, c.left, c.unread)
		c.resize()
	}
	_, _ = io.WriteString(c.attempt, "\n") // a lost link shows elsewhere
}

func (c *running) resize() {
	if size := c.size(); size.Cols > 0 {
		_ = c.Resize(size) // a lost link shows elsewhere
	}
}

// result prefers the supervisor's word, which only its own death withholds.
func (c *running) result() (int, error) {
	select {
	case err := <-c.out.failed:
		return c.outputLost(err)
	case err := <-c.unread:
		return 0, inputLost(err)
	default:
	}
	for c.exit == nil && len(c.notes) > 0 {
		if note := <-c.notes; note.Kind == shell.Exit {
			c.exit = &note
		}
	}
	if c.exit != nil {
		return c.exit.Arg(0), nil
	}
	return c.status, nil
}

func (c *running) afterLoss(ctx context.Context) (int, error) {
	c.drain(ctx, lastOutputWait)
	c.hop.lost = c.process
	if c.cmd.TTY && len(c.notes) > 0 {
		if note := <-c.notes; note.Kind == shell.Exit {
			return note.Arg(0), nil
		}
	}
	return 0, c.mayStillRun(StageLost, "lost the connection to %s", c.hop.name())
}

const (
	// lastOutputWait is how long the last output of a command gets to arrive.
	lastOutputWait = 500 * time.Millisecond
	// maxInFlight is more than all the buffers between a command and dl hold.
	maxInFlight = 16 << 20
)

// drain lets the output that is on its way through, and reports whether that
// was the end of it. Time spent waiting for the reader does not count towards
// limit, so a slow reader loses nothing. A signal or the end of ctx cuts
// this wait short, and all later ones.
func (c *running) drain(ctx context.Context, limit time.Duration) bool {
	const step = 20 * time.Millisecond
	tick := time.NewTicker(step)
	defer tick.Stop()
	for before := c.out.total.Load(); limit > 0 && !c.impatient && c.out.total.Load()-before < maxInFlight; {
		select {
		case <-c.drained:
			return true
		case <-c.cmd.Signals:
			c.impatient = true
		case <-ctx.Done():
			c.impatient = true
		case <-tick.C:
			if _, blocked := c.out.progress(); !blocked {
				limit -= step
			}
		}
	}
	return false
}
