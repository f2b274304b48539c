package session

import (
	"cmp"
	"context"
	"crypto/rand"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
)

// Answer returns the last whole reply of a session's agent, as it wrote it.
func (a *Account) Answer(ctx context.Context, name string) (string, error) {
	var turn transcript.Turn
	s, err := a.drive(name, func(name string) (sessions []Session, err error) {
		sessions, turn, err = a.driver.Turn(ctx, a.holders, name, "")
		return sessions, err
	})
	if err != nil {
		return "", err
	}
	// The record may not have the prompt yet.
	if turn.Text != "" && (turn.Outcome == transcript.Open || turn.Outcome == transcript.Replied && s.Doing.Activity == agents.Working) {
		a.opts.UI.Note("session " + s.Name + " has not replied to its latest prompt, so this is its reply to an earlier one")
		return turn.Text, nil
	}
	return a.replyIn(s, turn)
}

// Ask sends text to a session's agent, and returns its reply to that. If no reply could be read, it types nothing.
func (a *Account) Ask(ctx context.Context, name string, input typing.Input) (string, error) {
	input.Token, input.Answer = rand.Text(), true
	s, err := sending{a, name, input}.run(ctx)
	if err != nil {
		return "", err
	}
	var (
		sessions []Session
		turn     transcript.Turn
	)
	err = a.throughDrops(ctx, func() (err error) {
		sessions, turn, err = a.driver.Turn(ctx, a.holders, s.Name, input.Token)
		return err
	})
	if err != nil {
		return "", err
	}
	now, _ := named(sessions, s.Name)
	switch peek := a.peekHint(s); {
	case turn.Outcome == transcript.Replied:
	case now.ID != s.ID, turn.Outcome == "", turn.Outcome == transcript.NoRecord && turn.Text == "":
		return "", fault.New(fault.Failed, "session %s took the text, but has ended without a reply", s.Name).
			WithHint("dl peek shows its last output, unless it was removed")
	case turn.Outcome == transcript.NoTurn:
		return "", fault.New(fault.Failed, "session %s took the text, but has begun no turn for it", s.Name).WithHint(peek)
	case turn.Outcome == transcript.Open:
		return "", fault.New(fault.Failed, "session %s took the text, but has stopped without a reply", s.Name).WithHint(peek)
	}
	return a.replyIn(s, turn)
}

func (a *Account) peekHint(s Session) string {
	return "see its screen: " + sending{account: a, name: s.Name}.line("peek")
}

// unanswerable is the error for text that was not typed, since its reply could not have been read.
func (sd sending) unanswerable(s Session, receipt typing.Receipt) error {
	var turn transcript.Turn
	if receipt.Result == typing.Unanswerable {
		turn.Outcome = transcript.NoRecord
	}
	_, err := sd.account.replyIn(s, turn)
	return fault.New(fault.Failed, "nothing was sent: %s", fault.From(err).Msg).WithHint("send it without --wait, and then use dl wait and dl peek")
}

// lastReply returns the reply with which the session's latest turn has ended, or nil.
func (a *Account) lastReply(ctx context.Context, s Session) (*string, error) {
	if s.Doing.Activity == agents.Blocked || a.whyNoReplies(s) != nil {
		return nil, nil //nolint:nilerr // a wait is for any session
	}
	sessions, turn, err := a.driver.Turn(ctx, a.holders, s.Name, "")
	if now, _ := named(sessions, s.Name); err != nil || now.ID != s.ID || turn.Outcome != transcript.Replied {
		return nil, err
	}
	return &turn.Text, nil
}

// whyNoReplies returns the error for a kind of session whose replies cannot be read, and otherwise nil.
func (a *Account) whyNoReplies(s Session) error {
	peek := a.peekHint(s)
	_, polled := a.holders.Of(s.Record).(holder.Polled)
	switch {
	case s.Agent == "":
		return fault.New(fault.Failed, "session %s runs no agent, so it has no replies", s.Name).WithHint(peek)
	case !a.opts.Agent(s.Agent).Record.Known():
		return fault.New(fault.Failed, "session %s runs %s, whose replies dl cannot read", s.Name, s.Agent).WithHint(peek)
	case polled:
		return fault.New(fault.Failed, "session %s is held by %s, and only dl's own holder can read an agent's replies", s.Name, s.HeldBy).WithHint(peek)
	}
	return nil
}

// replyIn returns the reply of a turn, or says why it has none.
func (a *Account) replyIn(s Session, turn transcript.Turn) (string, error) {
	if turn.Outcome == transcript.Replied {
		return turn.Text, nil
	}
	if err := a.whyNoReplies(s); err != nil {
		return "", err
	}
	sd, detail := sending{account: a, name: s.Name}, activity.OneLine(turn.Text)
	hint := a.peekHint(s)
	var why string
	switch turn.Outcome {
	case transcript.NoTurn, transcript.Open:
		why = "has no reply yet in its conversation"
	case transcript.Silent:
		why = "has ended its turn with no reply"
	case transcript.Interrupted:
		why = "has no reply, since its turn was interrupted"
	case transcript.Failed:
		why = "has no reply, since its turn failed: " + cmp.Or(detail, "it was cut short")
	case transcript.Asks:
		why = "took the text, and is blocked. It asks: " + cmp.Or(detail, "see its screen")
		hint = "press the keys that choose your answer, as in: " + sd.line("send") + " --key Enter; then use dl wait, and dl peek --answer"
	case transcript.NoRecord:
		why = "has no record of its conversation that dl can read: " + cmp.Or(detail, transcript.ErrUnnamed.Error())
	default:
		why = "has a holder that cannot read replies: it came from an older dl, or is frozen"
		hint = "start the session again with --continue, or " + hint
	}
	return "", fault.New(fault.Failed, "session %s %s", s.Name, why).WithHint(hint)
}
