package activity

import (
	"strings"
	"testing"

	"aid/agents"
	"aid/sshhop/terminal"
)

func TestReadReports(t *testing.T) {
	type reports = []terminal.StateReport
	for _, c := range []struct {
		reports reports
		want    Reading
	}{
		{nil, Reading{Activity: agents.Unknown}},
		{reports{{State: "asleep"}}, Reading{Activity: agents.Unknown}},
		{reports{{State: "idle"}}, Reading{Activity: agents.Idle}},
		{reports{{State: "done", Message: "all good"}}, Reading{Activity: agents.Idle}},
		{reports{{State: "error"}}, Reading{Activity: agents.Idle}},
		{reports{{State: "working"}, {State: "done"}}, Reading{Activity: agents.Working}},
		{reports{{State: "done"}, {State: "working"}}, Reading{Activity: agents.Working}},
		{reports{{State: "blocked", Kind: "auth"}, {State: "working"}}, Reading{agents.Blocked, "auth"}},
		{reports{{State: "blocked", Kind: "auth", Title: "Log in"}}, Reading{agents.Blocked, "Log in"}},
		{reports{{State: "blocked", Message: "old"}, {State: "blocked", Title: "Ask", Message: "new"}}, Reading{agents.Blocked, "new"}},
		{reports{{State: "blocked", Message: "a\x1b[2J\r\n\u009bb"}}, Reading{agents.Blocked, "a [2J b"}},
		{reports{{State: "blocked", Message: strings.Repeat("é", 201)}}, Reading{agents.Blocked, strings.Repeat("é", 199) + "…"}},
	} {
		if got := Rules(nil).Read(View{Reports: c.reports}); got != c.want {
			t.Errorf("%q: got %q, want %q", c.reports, got, c.want)
		}
	}
}

func TestReadRulesAndReports(t *testing.T) {
	rules, err := Compile([]agents.Rule{
		{Is: agents.Blocked, Screen: `\[y/n\]\z`, Unless: `quoted`, Asks: `(\w+) the (\w+)\?`},
		{Is: agents.Blocked, Screen: `Password:\z`, Asks: `Password`},
		{Is: agents.Unknown, Screen: `pager\z`},
		{Is: agents.Working, Title: `^busy`, Screen: `>\z`},
		{Is: agents.Idle, Screen: `>\z`},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		title, screen, report string
		want                  Reading
	}{
		{screen: "Loading", want: Reading{Activity: agents.Unknown}},
		{screen: ">", want: Reading{Activity: agents.Idle}},
		{title: "busy", screen: ">", want: Reading{Activity: agents.Working}},
		{title: "busy", want: Reading{Activity: agents.Unknown}},
		{screen: "Read the file?\nDelete the tree? [y/n]", want: Reading{agents.Blocked, "Delete tree"}},
		{screen: "Password:", want: Reading{agents.Blocked, "Password"}},
		{screen: "quoted [y/n]", want: Reading{Activity: agents.Unknown}},

		// A report stands where no rule holds. Otherwise the less ready of the two wins.
		{screen: "Loading", report: "idle", want: Reading{Activity: agents.Idle}},
		{screen: ">", report: "working", want: Reading{Activity: agents.Working}},
		{title: "busy", screen: ">", report: "done", want: Reading{Activity: agents.Working}},
		{screen: "pager", report: "idle", want: Reading{Activity: agents.Unknown}},
		{screen: "pager", report: "working", want: Reading{Activity: agents.Unknown}},
		{screen: "pager", report: "blocked", want: Reading{agents.Blocked, "reported"}},
		{screen: ">", report: "blocked", want: Reading{agents.Blocked, "reported"}},
		{screen: "Password:", report: "idle", want: Reading{agents.Blocked, "Password"}},
		{screen: "Password:", report: "blocked", want: Reading{agents.Blocked, "Password"}},
		{screen: "[y/n]", report: "blocked", want: Reading{agents.Blocked, "reported"}},
		{screen: "[y/n]", report: "done", want: Reading{Activity: agents.Blocked}},
	} {
		view := View{Title: c.title, Screen: c.screen}
		if c.report != "" {
			view.Reports = []terminal.StateReport{{State: c.report, Message: "reported"}}
		}
		if got := rules.Read(view); got != c.want {
			t.Errorf("%+v: got %q, want %q", view, got, c.want)
		}
	}
}

func TestCompileRefusesABadPattern(t *testing.T) {
	if _, err := Compile([]agents.Rule{{Is: agents.Idle, Screen: "a", Asks: "("}}); err == nil {
		t.Error("no error")
	}
}
