package session

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/interrupt"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// Terminal is where a session is shown.
type Terminal struct {
	Stdin, Stdout *os.File
	// Signals detach from the session.
	Signals interrupt.Signals
	// Announce is called when the session first shows, and its result when Attach returns.
	Announce func() (done func())
}

// attachment is one dl's hold on a session, through any number of drops.
type attachment struct {
	holder.Attachment
	account  *Account
	terminal Terminal
	// offline is set from a drop until the screen is back.
	offline bool
}

// Attach shows a session until it ends, and returns its exit status. It
// reconnects after a drop. For a session that has ended, it shows the last output.
func (a *Account) Attach(ctx context.Context, s Session, t Terminal) (int, error) {
	done := func() {}
	defer func() { done() }()
	announce := sync.OnceFunc(func() { done = t.Announce() })
	at := &attachment{account: a, terminal: t}
	at.Attachment = holder.Attachment{
		Session: s, Token: rand.Text(), Identity: a.identity(),
		Env: env.OfTerminal(a.opts.Machine.Environ).Entries(), Stdin: t.Stdin, Stdout: t.Stdout,
		Started: func() {
			at.offline = false
			announce()
		},
	}
	status, err := interrupt.Get(ctx, t.Signals, at.run)

	detached, hint := "detached from session "+s.Name+", which goes on", "to return: "+a.AttachLine(s)
	if fault.StageOf(err) == sshhop.StageLeft {
		return 0, fault.New(fault.NoLaunch, "%s", detached).WithHint(hint)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Code == 128+int(syscall.SIGINT) {
		return status, fault.New(failure.Code, "%s", detached).WithHint(hint)
	}
	return status, err
}

// run attaches again and again, until there is an outcome to report.
func (at *attachment) run(ctx context.Context) (int, error) {
	for failures := 0; failures < maxQuickFailures; {
		began := time.Now()
		outcome, err := at.attachOnce(ctx)
		switch {
		case sshhop.Dropped(err) && ctx.Err() == nil:
			if err := at.reconnect(ctx); err != nil {
				return 0, err
			}
		case err != nil:
			return 0, err
		case outcome.Reason != holder.Interrupted:
			return at.finish(ctx, outcome)
		case time.Since(began) < quickFailure:
			failures++
		}
	}
	return 0, fault.New(fault.NoLaunch, "cannot attach to session %s", at.Session.Name).
		WithHint("see what " + at.holder().Name() + " says above; the session goes on")
}

func (at *attachment) holder() holder.Holder { return at.account.holders.Of(at.Session.Record) }

func (at *attachment) attachOnce(ctx context.Context) (holder.Outcome, error) {
	switch at.Session.State {
	case holder.Ended:
		return at.holder().Collect(ctx, at.Session)
	case holder.Lost:
		return holder.Outcome{Reason: holder.Died}, nil
	}
	outcome, err := at.holder().Attach(ctx, at.Attachment)
	at.Returning = true
	return outcome, err
}

// finish turns an outcome into dl's own, and forgets a session that is over.
func (at *attachment) finish(ctx context.Context, outcome holder.Outcome) (int, error) {
	a, s := at.account, at.Session
	switch outcome.Reason {
	case holder.Exited:
		if len(outcome.Output) > 0 {
			if _, err := terminal.Writer(at.terminal.Stdout).Write(outcome.Output); err != nil {
				return outcome.Status, err
			}
		}
		_ = a.remove(ctx, s) // at worst dl ps still lists it
		return outcome.Status, nil
	case holder.TakenOver:
		return 0, fault.New(fault.NoLaunch, "session %s was taken over by another attach", s.Name).
			WithHint("to take it back: " + a.AttachLine(s))
	case holder.Removed:
		a.deleteLock(s.ID)
		return 0, fault.New(fault.NoLaunch, "session %s was ended from elsewhere", s.Name).WithHint("dl ps lists the sessions")
	}
	_ = a.remove(ctx, s) // the next launch tries again
	return 0, fault.New(fault.NoLaunch, "session %s is gone without a status, as after a restart of %s", s.Name, a.opts.Name).
		WithHint("start it again; --continue picks up an agent's conversation")
}

func (at *attachment) reconnect(ctx context.Context) error {
	opts := at.account.opts
	if !at.offline {
		at.offline = true
		opts.UI.Note("lost the connection to " + opts.Name + "; reconnecting (Ctrl-C gives up, and " + at.Session.Name + " goes on)")
	}
	return opts.Hop.Reconnect(ctx, at.terminal.Stdin)
}
