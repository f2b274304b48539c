package session

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/typing"
)

func receipt(result typing.Result, s Session) reply {
	r := listing(s)
	r.receipt = typing.Receipt{Result: result, Reading: s.Doing.Reading}
	return r
}

func TestSend(t *testing.T) {
	asking, unknown := blocked("a"), inState("a", "running")
	asking.Doing.Message, unknown.Agent = "Allow it?", "claude"
	typed, plain := receipt(typing.Typed, idle("a")), showing("a", "anything?")
	plain.Agent = ""
	for _, c := range []struct {
		name                  string
		keys                  bool
		replies               []reply
		reconnectErr, typeErr error
		want, calls           string
	}{
		{name: "typed", replies: []reply{typed}, calls: "send"},
		{name: "blocked", replies: []reply{receipt(typing.Refused, asking)}, calls: "send",
			want: "1: session a is blocked, so the text was not sent. It asks: Allow it? (look with dl peek box a, "},
		{name: "an unknown screen", replies: []reply{receipt(typing.Refused, unknown)}, calls: "send",
			want: "1: session a shows a screen that the rules of claude do not know"},
		{name: "a question in between", replies: []reply{receipt(typing.Interrupted, asking)}, calls: "send",
			want: "1: session a has the text, but no Enter"},
		{name: "not read", replies: []reply{receipt(typing.Unread, idle("a"))}, calls: "send", want: "1: session a stopped reading"},
		{name: "ended", replies: []reply{listing(ended("a"))}, calls: "send", want: "1: session a has ended, so nothing was sent"},
		{name: "lost", replies: []reply{listing(lost("a"))}, calls: "send", want: "1: session a is gone without a status"},
		{name: "no such name", replies: []reply{listing(idle("b"))}, calls: "send", want: `1: box has no session "a"`},

		{name: "again after a drop", replies: []reply{drop, drop, typed}, calls: "send; reconnect; send; reconnect; send"},
		{name: "ended during a drop", replies: []reply{drop, listing(ended("a"))}, calls: "send; reconnect; send",
			want: "1: session a has ended, and the connection was lost before it could tell"},
		{name: "ending after a drop", replies: []reply{drop, receipt(typing.Ended, idle("a"))}, calls: "send; reconnect; send",
			want: "1: session a has ended, and the connection was lost before it could tell"},
		{name: "the link stays down", replies: []reply{drop}, reconnectErr: errors.New("no route"), calls: "send; reconnect",
			want: "1: lost the connection, so the input may not have arrived"},

		{name: "tmux, idle", replies: []reply{listing(showing("a", ">"))}, calls: "send; type a"},
		{name: "tmux, working", replies: []reply{listing(showing("a", "busy"))}, calls: "send; type a"},
		{name: "tmux, no agent", replies: []reply{listing(plain)}, calls: "send; type a"},
		{name: "tmux, blocked", replies: []reply{listing(showing("a", "Sure?"))}, calls: "send",
			want: "1: session a is blocked, so the text was not sent. It asks: Sure?"},
		{name: "tmux, keys may answer", keys: true, replies: []reply{listing(showing("a", "Sure?"))}, calls: "send; type a"},
		{name: "tmux, an unknown screen", replies: []reply{listing(showing("a", "menu"))}, calls: "send", want: "1: session a shows a screen"},
		{name: "tmux is never typed into twice", replies: []reply{listing(showing("a", ">"))}, typeErr: errDropped, calls: "send; type a",
			want: "1: lost the connection, so the input may not have arrived"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, host := newAccount(t, c.replies...)
			host.reconnectErr, host.typeErr = c.reconnectErr, c.typeErr
			input := typing.Input{Text: "hello"}
			if c.keys {
				input = typing.Input{Keys: []string{"Enter"}}
			}
			wantPrefix(t, outcome("", a.Send(t.Context(), "a", input)), c.want)
			wantEqual(t, "calls", host.asked(), c.calls)
			if tokens := slices.Compact(host.tokens); len(tokens) != 1 || tokens[0] == "" {
				t.Errorf("the tokens are %q; want the same one each time, so that the holder types the input once", tokens)
			}
		})
	}
}

// With tmux, or a holder that does not look at the prompt box, dl follows the submission itself.
func TestSendSeesTheTextTaken(t *testing.T) {
	inTmux, held := showing("a", ">"), idle("a")
	inTmux.Agent, held.Agent = "boxed", "boxed"
	peeks := func(s Session, screen string, n int) []reply {
		return slices.Repeat([]reply{{sessions: []Session{s}, output: screen}}, n)
	}
	typed, declined := []reply{receipt(typing.Typed, held)}, receipt(typing.Declined, held)
	for _, c := range []struct {
		name, text  string
		first       reply
		rest        []reply
		want, calls string
	}{
		{"the holder has seen it", "!hi", typed[0], nil, "", "send"},
		{"an old holder", "hi", declined, slices.Concat(peeks(held, ">", 1), typed, peeks(held, ">", 2)), "", "send; peek; send; peek"},
		{"an old holder, and no box", "hi", receipt(typing.Declined, idle("a")), typed, "", "send"},
		{"an old holder has a draft", "hi", declined, peeks(held, "> half", 11), "1: session a has a draft", "send; peek"},
		{"an old holder, and the text stays", "hi", declined, slices.Concat(peeks(held, ">", 1), typed, peeks(held, "> hi", 201)),
			"1: session a did not take the text. Its prompt still has: hi (submit it with", "send; peek; send; peek"},
		{"tmux", "hi", listing(inTmux), slices.Concat(peeks(inTmux, "> \x1b[2mask me", 1), peeks(inTmux, "> hi", 2), peeks(inTmux, ">", 2)),
			"", "send; peek; type a; peek; type a; peek"},
		{"tmux has a draft", "hi", listing(inTmux), peeks(inTmux, "> half", 11),
			"1: session a has a draft in its prompt, so the text was not sent. The draft is: half (", "send; peek"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, host := newAccount(t, append([]reply{c.first}, c.rest...)...)
				wantPrefix(t, outcome("", a.Send(t.Context(), "a", typing.Input{Text: c.text})), c.want)
				wantEqual(t, "calls", strings.Join(slices.Compact(strings.Split(host.asked(), "; ")), "; "), c.calls)
			})
		})
	}
}

func TestSendWaitsForAnAgentInTmuxToStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		blank, ready := showing("a", ""), showing("a", ">")
		blank.Created = time.Now()
		a, host := newAccount(t, listing(blank), listing(blank), listing(ready))
		wantPrefix(t, outcome("", a.Send(t.Context(), "a", typing.Input{Text: "hello"})), "")
		wantEqual(t, "calls", host.asked(), "send"+strings.Repeat("; await a[idle working blocked unknown]", 2)+"; type a")
	})
}
