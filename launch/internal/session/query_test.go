package session

import (
	"slices"
	"testing"

	"aid/launch/internal/env"
)

func TestWhichSessionALineMeans(t *testing.T) {
	vars := func(value string) env.Variables {
		return env.Variables{{Name: "A", Value: value, Layer: env.CommandLine}}
	}
	started := Query{Agent: Agent{Name: "claude", Model: "m", Yolo: true}, Args: []string{"-x"}, dir: "/api"}
	s := Session{Record: started.record("claude-2", vars("1"))}
	for _, c := range []struct {
		name     string
		change   func(*Query)
		mismatch string
		returns  bool
	}{
		{"nothing but the agent", func(*Query) {}, "", true},
		{"all the same", func(q *Query) { *q, q.Asked = started, vars("1") }, "", true},
		{"a plain shell", func(q *Query) { q.Agent = Agent{} }, "", false},
		{"elsewhere by chance", func(q *Query) { q.dir = "/web" }, "", false},
		{"elsewhere on purpose", func(q *Query) { q.dir, q.Placed = "/web", true }, "another directory or branch", false},
		{"a branch", func(q *Query) { q.Branch, q.Placed = "b", true }, "another directory or branch", false},
		{"codex", func(q *Query) { q.Agent.Name = "codex" }, "another agent", false},
		{"a prompt", func(q *Query) { q.Agent.HasPrompt = true }, "a prompt", false},
		{"--model", func(q *Query) { q.Agent.Model = "n" }, "another model", false},
		{"--no-yolo", func(q *Query) { q.Agent.YoloAsked = true }, "another approval mode", false},
		{"arguments", func(q *Query) { q.Args = []string{"-y"} }, "another command", false},
		{"-e", func(q *Query) { q.Asked = vars("2") }, "other variables", false},
	} {
		q := Query{Agent: Agent{Name: "claude"}, dir: "/api"}
		c.change(&q)
		if mismatch, returns := q.mismatch(s), q.returnsTo(s); mismatch != c.mismatch || returns != c.returns {
			t.Errorf("%s: got %q and %v, want %q and %v", c.name, mismatch, returns, c.mismatch, c.returns)
		}
	}
}

func TestRecordHasNoDigestOfACredential(t *testing.T) {
	r := Query{}.record("shell", env.Variables{{Name: "KEY", Value: "k", Layer: env.Credentials}, {Name: "A", Value: "1", Layer: env.Config}})
	if want := []string{r.Digest("A=1")}; !slices.Equal(r.Variables, want) {
		t.Errorf("got %v, want %v", r.Variables, want)
	}
}
