package session

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"aid/launch/internal/console"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/interrupt"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// closePasteWait is how long a dl that is leaving tries to close its paste.
const closePasteWait = 10 * time.Second

// Terminal is where a session is shown.
type Terminal struct {
	Stdin, Stdout *os.File
	// Signals detach from the session.
	Signals interrupt.Signals
	// Console shows the session, and tells its subscribers of each drop and return.
	Console *console.Console
	// Left is called once the session no longer shows, before anything else is printed or removed.
	Left func()
}

// attachment is one dl's hold on a session, through any number of drops.
type attachment struct {
	account  *Account
	session  Session
	terminal Terminal
	view     holder.View
	// offline is set from a drop until the screen is back, and announced once the user has been
	// told of it. They are set from the view's goroutine too.
	offline, announced atomic.Bool
	keyboard           *sshhop.Keyboard
}

// Attach shows a session until it ends, and returns its exit status. It
// reconnects after a drop. For a session that has ended, it shows the last output.
func (a *Account) Attach(ctx context.Context, s Session, t Terminal) (int, error) {
	at := &attachment{account: a, session: s, terminal: t, keyboard: a.opts.Hop.Keyboard(t.Stdin, a.opts.DetachKey.Char)}
	notices := t.Console.Subscribe(console.Subscriber{Screen: true, Started: at.back})
	shown := a.attachment(s, t.Stdin, t.Stdout)
	shown.Session, shown.Keyboard = s, at.keyboard
	shown.Resume = func(arrived sshhop.Arrival) {
		if loss := at.keyboard.Resume(arrived); loss != "" {
			notices.Notify(loss)
		}
	}
	at.view = a.holders.Of(s.Record).View(shown, t.Console)
	if key := a.opts.DetachKey; key.Char != 0 && s.State == holder.Running && s.Owner == "" {
		a.opts.UI.Note(key.Name + " detaches from session " + s.Name + ", which then goes on")
	}

	outcome, err := interrupt.Get(ctx, t.Signals, at.run)
	notices.Close()
	// A status over 128 is that of a signal, which left the command no time to tidy up.
	at.view.Close(err == nil && outcome.Reason == holder.Exited && outcome.Status <= 128)
	t.Left()
	at.keyboard.Close()
	if err != nil || outcome.Reason == holder.TakenOver {
		at.settlePaste(ctx)
	}
	if err != nil {
		return 0, at.explain(err)
	}
	return interrupt.Get(ctx, t.Signals, func(ctx context.Context) (int, error) { return at.finish(ctx, outcome) })
}

// settlePaste closes a paste that leaving has cut short, and tells the user. With the link down, that is left to the holder.
func (at *attachment) settlePaste(ctx context.Context) {
	loss := at.keyboard.Settle(func() sshhop.Arrival {
		if at.offline.Load() {
			return sshhop.Arrival{}
		}
		ctx, cancel := context.WithTimeout(sshhop.Quietly(ctx), closePasteWait)
		defer cancel()
		return at.view.ClosePaste(ctx)
	})
	if loss != "" {
		at.account.opts.UI.Note(loss)
	}
}

// SetBringsRelay says for which sessions the desktop's relay follows an attach. Call it before one is opened or taken.
func (a *Account) SetBringsRelay(brings func(Session) bool) { a.bringsRelay = brings }

// attachment is the part of an attach that is known before its session is opened. expected is the zero value for a new one.
func (a *Account) attachment(expected Session, stdin, stdout *os.File) holder.Attachment {
	return holder.Attachment{
		Token: a.token, Identity: a.opts.identity(), BringsRelay: a.bringsRelay != nil && a.bringsRelay(expected),
		Env: env.OfTerminal(a.opts.Machine.Environ).Entries(), Stdin: stdin, Stdout: stdout, Note: a.opts.UI.Note,
	}
}

// InFolder returns a function that makes a command run in the folder of s.
func (a *Account) InFolder(s Session) func(sshhop.Command) sshhop.Command {
	return func(cmd sshhop.Command) sshhop.Command { return a.store.InFolder(s, cmd) }
}

// explain words the ways of leaving a session that goes on. The detach key is no failure.
func (at *attachment) explain(err error) error {
	a := at.account
	detached, back := "detached from session "+at.session.Name+", which goes on", "to return: "+a.AttachLine(at.session)
	code := fault.From(err).Code
	switch {
	// While the link is down, the terminal turns this key into a signal.
	case errors.Is(err, sshhop.ErrDetached), at.offline.Load() && code == 128+int(syscall.SIGQUIT):
		a.opts.UI.Note(detached + "; " + back)
		return nil
	case fault.StageOf(err) == sshhop.StageLeft, code == 128+int(syscall.SIGINT):
		return fault.New(code, "%s", detached).WithHint(back)
	}
	return err
}

// run attaches again and again, until there is an outcome to report.
func (at *attachment) run(ctx context.Context) (holder.Outcome, error) {
	h := at.account.holders.Of(at.session.Record)
	switch at.session.State {
	case holder.Ended:
		return h.Collect(ctx, at.session)
	case holder.Lost:
		return holder.Outcome{Reason: holder.Died}, nil
	}
	for failures, returning := 0, false; failures < maxQuickFailures; returning = true {
		began := time.Now()
		outcome, err := at.view.Show(ctx, returning)
		switch {
		case sshhop.Dropped(err) && ctx.Err() == nil:
			// If only the SSH session was closed, as for being quiet, the connection can carry the next at once.
			if wasOffline := at.offline.Swap(true); !wasOffline && errors.Is(err, sshhop.ErrSessionClosed) {
				continue
			}
			if err := at.reconnect(ctx); err != nil {
				return outcome, err
			}
		case err != nil || outcome.Reason != holder.Interrupted:
			return outcome, err
		case time.Since(began) < quickFailure:
			failures++
		}
	}
	return holder.Outcome{}, fault.New(fault.NoLaunch, "cannot attach to session %s", at.session.Name).
		WithHint("see what its holder says above; the session goes on until dl end")
}

// finish turns an outcome into dl's own, and forgets a session that is over.
func (at *attachment) finish(ctx context.Context, outcome holder.Outcome) (int, error) {
	a, s := at.account, at.session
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
		a.holds.delete(s.ID)
		return 0, fault.New(fault.NoLaunch, "session %s was ended from elsewhere", s.Name).WithHint("dl ps lists the sessions")
	}
	_ = a.remove(ctx, s) // the next launch tries again
	return 0, a.opts.lost(fault.NoLaunch, s)
}

func (at *attachment) back() {
	at.offline.Store(false)
	at.announced.Store(false)
}

func (at *attachment) reconnect(ctx context.Context) error {
	opts := at.account.opts
	if !at.announced.Swap(true) {
		at.terminal.Console.Lost()
		at.view.Offline("lost the connection to " + opts.Name + "; reconnecting (Ctrl-C gives up, and " + at.session.Name + " goes on)")
	}
	err := opts.Hop.Reconnect(ctx, at.keyboard)
	if err == nil {
		at.account.lendAgent(at.session)
	}
	return err
}
