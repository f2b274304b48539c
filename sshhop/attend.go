package sshhop

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"aid/sshhop/internal/shell"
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
}

// attend stays with a started command. early is a signal that came meanwhile.
func (r *run) attend(ctx context.Context, a *attempt, early syscall.Signal) (int, error) {
	c := &running{
		run: r, attempt: a, out: &output{limit: r.cmd.MaxOutput, failed: make(chan error, 1)},
		left: make(chan struct{}, 1), unsent: make(chan error, 1), onScreen: r.screen() != nil,
	}
	defer a.discard()
	if r.cmd.Started != nil {
		r.cmd.Started()
	}
	// Without a pty nothing there notices a dl that was killed.
	if kept, ok := a.Session.(interface{ IfAbandoned(script string) }); ok && !r.cmd.TTY {
		kept.IfAbandoned(a.process.End("HUP"))
		defer kept.IfAbandoned("")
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
	c.release = r.takeInput(a, c.left)
	defer func() {
		if reset := c.out.close(); len(reset) > 0 {
			_, _ = r.cmd.Stdout.Write(reset) // the terminal may be gone
		}
		c.release()
	}()
	a.accept(stream{c.out, r.cmd.Stdout}, stream{c.out, r.cmd.Stderr})
	if early != 0 {
		c.pass(ctx, early)
	}
	return c.follow(ctx, events)
}

func (c *running) follow(ctx context.Context, events <-chan os.Signal) (int, error) {
	var timeout, stalled <-chan time.Time
	if c.cmd.Timeout > 0 {
		timeout = time.After(c.cmd.Timeout)
	}
	var drained <-chan struct{}
	var mark int64
	var looks int // for a stall, since the last signal
	for over := c.over; ; {
		select {
		case note := <-c.notes:
			if c.heed(ctx, note) {
				return c.result()
			}
		case <-over:
			if c.lost {
				return c.afterLoss()
			}
			over, drained = nil, c.drained
		case <-drained:
			return c.result()
		case event := <-events:
			if event == syscall.SIGWINCH {
				c.resize()
			}
		case sig := <-c.cmd.Signals:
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
			}
		case <-c.unsent:
			return 0, c.mayStillRun(StageLost, "the signal did not reach %s", c.hop.name())
		case <-timeout:
			return 0, c.endAtLimit(ctx, "the command ran longer than "+c.cmd.Timeout.String(), "allow more with --timeout")
		case err := <-c.out.failed:
			return c.outputFailed(ctx, err)
		case <-c.left:
			return 0, transport.Fail(StageLeft, "run the same line to connect again", "left %s at your request", c.hop.name())
		case <-ctx.Done():
			return c.cancelled(ctx)
		}
	}
}

// heed acts on a note, and reports whether there is nothing more to wait for.
func (c *running) heed(ctx context.Context, note shell.Note) (done bool) {
	if note.Kind == shell.Stop {
		c.suspend()
		return false
	}
	c.exit = &note
	if c.signalled != 0 {
		// Children that ignored the signal would be orphans, and hold the output open.
		_ = c.end(ctx, syscall.SIGTERM) // the command itself is over
	}
	return c.cmd.TTY // where the note comes after all the output
}

// suspend follows the command into the background, and brings it back with fg.
func (c *running) suspend() {
	if c.terminal != nil {
		c.release()
		tty.Suspend()
		c.release = c.takeInput(c.attempt, c.left)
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

func (c *running) afterLoss() (int, error) {
	c.drain(0)
	c.hop.lost = c.process
	if c.cmd.TTY && len(c.notes) > 0 {
		if note := <-c.notes; note.Kind == shell.Exit {
			return note.Arg(0), nil
		}
	}
	return 0, c.mayStillRun(StageLost, "lost the connection to %s", c.hop.name())
}

// drain lets the output that has arrived through, for at most limit if that is set.
func (c *running) drain(limit time.Duration) {
	for began := time.Now(); limit == 0 || time.Since(began) < limit; {
		mark, _ := c.out.progress()
		select {
		case <-c.drained:
			return
		case <-c.cmd.Signals:
			return
		case <-time.After(200 * time.Millisecond):
			if now, blocked := c.out.progress(); now == mark && !blocked {
				return
			}
		}
	}
}
