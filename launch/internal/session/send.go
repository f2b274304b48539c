package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/remote"
	"aid/launch/internal/typing"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// sending is one input on its way to a session.
type sending struct {
	account *Account
	name    string
	input   typing.Input
}

// Send types an input into a session, once that is ready for it. It refuses text
// that might answer a question, and fails if an agent does not take the text.
func (a *Account) Send(ctx context.Context, name string, input typing.Input) error {
	input.Token = rand.Text()
	_, err := sending{a, name, input}.run(ctx)
	return err
}

// run sends the input, and returns the session that has taken it.
func (sd sending) run(ctx context.Context) (Session, error) {
	a := sd.account
	defer a.opts.UI.Progress("waiting for " + sd.name + " to take input")()
	var receipt typing.Receipt
	s, err := a.drive(sd.name, func(name string) (sessions []Session, err error) {
		sd.name = name
		sessions, receipt, err = sd.deliver(ctx)
		return sessions, err
	})
	if err != nil {
		return s, err
	}
	if sd.input.Answer && s.State == holder.Running && slices.Contains([]typing.Result{"", typing.Declined, typing.Unanswerable}, receipt.Result) {
		return s, sd.unanswerable(s, receipt)
	}
	if polled, ok := a.holders.Of(s.Record).(holder.Polled); ok && s.State == holder.Running {
		s, receipt, err = sd.deliverPolled(ctx, polled, s)
	} else if receipt.Result == typing.Declined {
		s, receipt, err = sd.deliverChecked(ctx, s)
	}
	if sshhop.Dropped(err) {
		return s, sd.inDoubt(err)
	} else if err != nil {
		return s, err
	}
	return s, sd.explain(s, receipt)
}

// goesInBox reports whether the input is text for an agent whose prompt box is known.
func (sd sending) goesInBox(s Session) bool {
	return sd.input.Text != "" && sd.account.opts.Agent(s.Agent).Box.Draft != ""
}

// deliver hands the input to the session's holder. After a drop it does so again,
// and the holder knows by the token whether it has typed that input already.
func (sd sending) deliver(ctx context.Context) ([]Session, typing.Receipt, error) {
	a := sd.account
	for again := false; ; again = true {
		sessions, receipt, err := a.driver.Send(ctx, a.holders, sd.name, sd.input)
		// A session that has ended cannot say whether it typed the first copy.
		if s, _ := named(sessions, sd.name); again && (s.State == holder.Ended || receipt.Result == typing.Ended) {
			return nil, receipt, fault.New(fault.Failed,
				"session %s has ended, and the connection was lost before it could tell whether the input arrived", sd.name).
				WithHint("see its last output: " + sd.line("peek"))
		}
		if !sshhop.Dropped(err) || ctx.Err() != nil {
			if again && remote.CodeOf(err) == holder.CodeUnexpected {
				err = sd.inDoubt(errors.New("the connection was lost, and the sessions have changed since"))
			}
			return sessions, receipt, err
		}
		limited, cancel := context.WithTimeout(ctx, resendWait)
		back := a.reconnect(limited)
		cancel()
		if back != nil {
			return nil, receipt, sd.inDoubt(err)
		}
	}
}

// settled waits until the session's activity can be acted on, or the session has ended.
func (sd sending) settled(ctx context.Context, s Session) (Session, error) {
	a, anything := sd.account, []agents.Activity{agents.Idle, agents.Working, agents.Blocked, agents.Unknown}
	for s = a.withActivity(s); s.State == holder.Running && !s.Doing.Settled(); s = a.withActivity(s) {
		sessions, err := a.driver.Await(ctx, a.holders, s.Name, holder.Watch{Session: s, For: anything})
		if err == nil {
			s, err = a.pick(sessions, s.Name)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

// deliverChecked is deliver for an old holder, which types text and Enter without a look at the prompt box.
func (sd sending) deliverChecked(ctx context.Context, s Session) (_ Session, receipt typing.Receipt, err error) {
	text := sd.input.Text
	if sd.goesInBox(s) {
		if s, err = sd.settled(ctx, s); err != nil {
			return s, receipt, err
		}
		if receipt, err = sd.follow(ctx, s, typing.Submit(text), nil); err != nil || receipt.Result != "" {
			return s, receipt, err
		}
	}
	sd.input.Text, sd.input.Checked = sd.account.opts.Agent(s.Agent).Box.Shield(text), true
	if _, receipt, err = sd.deliver(ctx); err == nil && receipt.Result == typing.Typed && sd.goesInBox(s) {
		receipt, err = sd.follow(ctx, s, typing.Confirm(text, s.Doing.Activity == agents.Idle), nil)
	}
	return s, receipt, err
}

// deliverPolled is deliver for a holder that cannot follow the activity. dl itself
// waits for the agent to start, and checks that it shows no question.
func (sd sending) deliverPolled(ctx context.Context, h holder.Polled, s Session) (_ Session, _ typing.Receipt, err error) {
	if s, err = sd.settled(ctx, s); err != nil || s.State != holder.Running {
		return s, typing.Receipt{}, err
	}
	input, row := sd.input, sd.account.opts.Agent(s.Agent)
	if sd.goesInBox(s) {
		receipt, err := sd.follow(ctx, s, typing.Submit(input.Text), func(in typing.Input) error { return h.Type(ctx, s, in) })
		return s, receipt, err
	}
	if input.Text != "" {
		if !typing.MayTypeText(s.Doing.Activity, len(row.Activity) > 0) {
			return s, typing.Receipt{Result: typing.Refused, Reading: s.Doing.Reading}, nil
		}
		input.Text, input.Keys = row.Box.Shield(input.Text), enterKey
	} else if s.Doing.Activity == agents.Blocked {
		time.Sleep(typing.DialogGuard) // its age is not known
	}
	return s, typing.Receipt{Result: typing.Typed}, h.Type(ctx, s, input)
}

func (sd sending) inDoubt(drop error) error {
	return fault.New(fault.Failed, "%w, so the input may not have arrived", drop).WithHint("look before you send it again: " + sd.line("peek"))
}

// explain returns the error for a receipt, or nil if the input was typed.
func (sd sending) explain(s Session, receipt typing.Receipt) error {
	question := cmp.Or(activity.OneLine(receipt.Reading.Message), "see its screen")
	answer := "look with " + sd.line("peek") + ", and press the keys that choose your answer, as in: " + sd.line("send") + " --key Down --key Enter"
	fail := func(hint, format string, args ...any) error {
		return fault.New(fault.Failed, "session %s %s", s.Name, fmt.Sprintf(format, args...)).WithHint(hint)
	}
	switch result := receipt.Result; {
	case result == typing.Typed:
		return nil
	case result == typing.Refused && receipt.Reading.Activity == agents.Blocked:
		return fail(answer, "is blocked, so the text was not sent. It asks: %s", question)
	case result == typing.Refused:
		return fail(answer, "shows a screen that the rules of %s do not know, and that may be a question, so the text was not sent", s.Agent)
	case result == typing.Interrupted:
		return fail(answer, "has the text, but no Enter, since it asked a question just then: %s", question)
	case result == typing.Blank:
		return fail("--key Enter sends Enter alone", "takes no prompt that is all blanks, so nothing was sent")
	case result == typing.Occupied:
		return fail(sd.draftHint(s), "has a draft in its prompt, so the text was not sent. The draft is: %s", activity.OneLine(receipt.Draft))
	case result == typing.Untaken && receipt.Draft != "":
		return fail(sd.draftHint(s), "did not take the text. Its prompt still has: %s", activity.OneLine(receipt.Draft))
	case result == typing.Untaken, result == typing.Unconfirmed:
		return fail("look before you send it again: "+sd.line("peek"), "was given the text, but was not seen to take it")
	case result == typing.Unread:
		return fail("see what it is doing: "+sd.line("peek"), "stopped reading its terminal, and has only a part of the input")
	case s.State == holder.Lost:
		return sd.account.opts.lost(fault.Failed, s)
	}
	return fail("see its last output: "+sd.line("peek"), "has ended, so nothing was sent")
}

// draftHint says how to be rid of a draft. The key that clears it may interrupt a turn.
func (sd sending) draftHint(s Session) string {
	hint := "submit it with " + sd.line("send") + " --key Enter"
	if key := sd.account.opts.Agent(s.Agent).Box.Clear; key != "" {
		return hint + ", or clear it, while the agent is idle, with " + sd.line("send") + " --key " + shellword.Line([]string{key})
	}
	return hint + ", or attach and clear it"
}

// line is the command line that runs a verb on the session.
func (sd sending) line(verb string) string {
	opts := sd.account.opts
	return shellword.Line(append([]string{"dl", verb, opts.Route.Address, sd.name}, opts.Route.ConfigFlag(opts.Machine)...))
}
