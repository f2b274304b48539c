package session

import (
	"testing"

	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
)

func TestAsk(t *testing.T) {
	runs := func(s Session, agent string) Session {
		s.Agent = agent
		return s
	}
	agent := runs(idle("a"), "recorded")
	receipt := func(s Session, result typing.Result) reply {
		return reply{sessions: []Session{s}, receipt: typing.Receipt{Result: result}}
	}
	turn := func(s Session, outcome transcript.Outcome, text string) reply {
		return reply{sessions: []Session{s}, turn: transcript.Turn{Outcome: outcome, Text: text}}
	}
	typed := receipt(agent, typing.Typed)
	for name, c := range map[string]struct {
		replies     []reply
		calls, want string
	}{
		"after a drop":  {[]reply{typed, drop, turn(agent, transcript.Replied, "done")}, "send; turn; reconnect; turn", "done"},
		"a question":    {[]reply{typed, turn(agent, transcript.Asks, "May I?")}, "send; turn", "1: session a took the text, and is blocked. It asks: May I?"},
		"a namesake":    {[]reply{typed, turn(namesake(agent), transcript.NoTurn, "")}, "send; turn", "1: session a took the text, but has ended"},
		"no turn":       {[]reply{typed, turn(agent, transcript.NoTurn, "")}, "send; turn", "1: session a took the text, but has begun no turn"},
		"an old holder": {[]reply{receipt(agent, typing.Declined)}, "send", "1: nothing was sent: session a has a holder that cannot"},
		"no record":     {[]reply{receipt(agent, typing.Unanswerable)}, "send", "1: nothing was sent: session a has no record"},
		"another agent": {[]reply{receipt(runs(agent, "other"), typing.Unanswerable)}, "send", "1: nothing was sent: session a runs other"},
		"tmux":          {[]reply{listing(runs(showing("a", ">"), "recorded"))}, "send", "1: nothing was sent: session a is held by tmux"},
	} {
		t.Run(name, func(t *testing.T) {
			a, host := newAccount(t, c.replies...)
			wantPrefix(t, outcome(a.Ask(t.Context(), "a", typing.Input{Text: "hello"})), c.want)
			wantEqual(t, "calls", host.asked(), c.calls)
			wantEqual(t, "the last token", host.tokens[len(host.tokens)-1], host.tokens[0])
		})
	}
}
