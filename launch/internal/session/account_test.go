package session

import (
	"slices"
	"strings"
	"testing"

	"aid/launch/internal/holder"
	"aid/launch/internal/typing"
)

func TestPick(t *testing.T) {
	a, _ := newAccount(t)
	for _, c := range []struct {
		name     string
		sessions []Session
		want     string
	}{
		{"", nil, "1: box has no session (--persist starts one)"},
		{"a", nil, "1: box has no session (--persist starts one)"},
		{"", []Session{ended("a")}, "a"},
		{"", []Session{idle("a"), idle("b")}, "2: box has 2 sessions (name one of: a, b)"},
		{"b", []Session{idle("a"), idle("b")}, "b"},
		{"c", []Session{idle("a"), idle("b")}, `1: box has no session "c" (it has: a, b)`},
		{"c", []Session{idle("a")}, `1: box has no session "c" (it has: a)`},
		{"a", []Session{damaged("a")}, "255: the record of session a on box is damaged, or of a newer format"},
	} {
		s, err := a.pick(c.sessions, c.name)
		wantPrefix(t, outcome(s.Name, err), c.want)
	}
}

func TestAStoppedWorkspaceHasNoSessions(t *testing.T) {
	a := Open(Options{Machine: testMachine(t), UI: &fakeHost{t: t}, Name: "box"})
	_, peekErr := a.Peek(t.Context(), "a", 0, false)
	_, waitErr := a.Wait(t.Context(), Wait{Name: "a"})
	for _, err := range []error{peekErr, waitErr, a.Send(t.Context(), "a", typing.Input{}), a.End(t.Context(), "a")} {
		wantPrefix(t, outcome("", err), "1: box has no session")
	}
}

func TestRunningCountsARecordThatCannotBeRead(t *testing.T) {
	a, _ := newAccount(t, listing(idle("a"), ended("b"), lost("c"), damaged("d")))
	running, err := a.Running(t.Context())
	wantEqual(t, "running", outcome(Names(running), err), "a, d")
}

func TestEndAllLeavesOnlyARecordThatCannotBeRead(t *testing.T) {
	a, host := newAccount(t, listing(idle("a"), damaged("b"), lost("c")))
	gone, err := a.EndAll(t.Context())
	slices.Sort(host.calls)
	wantEqual(t, "ended", Names(gone), "a, c")
	wantEqual(t, "calls", host.asked(), "list; remove a; remove c")
	wantPrefix(t, outcome("", err), "255: the record of session b")
}

func TestWithin(t *testing.T) {
	var sessions []Session
	for _, dir := range []string{"/api", "/api/docs", "/api-2", "/"} {
		sessions = append(sessions, Session{Record: holder.Record{Name: dir, Dir: dir}})
	}
	wantEqual(t, "within /api", Names(Within(sessions, "/api")), "/api, /api/docs")
}

func TestPeek(t *testing.T) {
	const fancy = "\x1b]0;title\a\x1b]8;;http://x\a\x1b[31mred\x1b[m\x1b[2J\r\n"
	for _, c := range []struct {
		name         string
		session      Session
		output, want string
		lines        int
		styled       bool
	}{
		{name: "padding is dropped", session: idle("a"), output: "1  \n\n2\n  \n\n", want: "1\n\n2\n"},
		{name: "the last lines", session: idle("a"), output: "1\n2\n3\n\n", lines: 2, want: "2\n3\n"},
		{name: "plain", session: idle("a"), output: fancy, want: "red\n"},
		{name: "styles and nothing else", session: idle("a"), output: fancy, styled: true, want: "\x1b[31mred\x1b[m\n\x1b[m"},
		{name: "a screenful once it has ended", session: ended("a"), output: strings.Repeat("x\n", 99), want: strings.Repeat("x\n", 24)},
		{name: "lost", session: lost("a"), want: "1: session a is gone without a status, as after a restart of box" +
			" (start it again; --continue picks up an agent's conversation)"},
	} {
		a, _ := newAccount(t, reply{sessions: []Session{c.session}, output: c.output})
		wantEqual(t, c.name, outcome(a.Peek(t.Context(), "a", c.lines, c.styled)), c.want)
	}
}

func TestAttachLine(t *testing.T) {
	a, _ := newAccount(t)
	agent := holder.Record{Name: "a", Agent: "codex", Origin: &holder.Origin{Dir: "api", Cwd: "docs"}, Branch: "fix"}
	wantEqual(t, "an agent", a.AttachLine(Session{Record: agent}), "aid box --name a")
	a.opts.Route.SSHConfig = "/ssh.conf"
	wantEqual(t, "a plain command", a.AttachLine(idle("a")), "dl attach box a -F /ssh.conf")
}
