package agents

import (
	"errors"
	"strings"
	"testing"
)

func TestPrintForms(t *testing.T) {
	table, err := With(map[string]Custom{
		"mine": {Command: []string{"mine"}, Print: []string{"once"}, PrintPrompt: []string{"--ask={prompt}"}, PrintContinue: []string{"again"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	const codex, resume = "codex exec --skip-git-repo-check", " -c sandbox_mode=read-only resume --last"
	for _, tc := range []struct {
		agent       string
		ask         Ask
		argv, stdin string
	}{
		{"claude", Ask{Prompt: "update"}, "claude -p -- update ", ""},
		{"claude", Ask{Prompt: "P", Input: "I", Continue: true}, "claude -p --continue -- P", "I"},
		{"claude", Ask{Input: "I"}, "claude -p", "I"},
		{"codex", Ask{Prompt: "P", Input: "I"}, codex + " -- P", "I"},
		{"codex", Ask{Prompt: "P", Model: "M", Args: []string{"A"}, Continue: true}, codex + " -m M A" + resume + " -- P", ""},
		{"codex", Ask{Prompt: "P", Input: "I", Continue: true}, codex + resume, "P\n\nI"},
		{"codex", Ask{Args: []string{"--skip-git-repo-check"}}, codex, ""},
		{"gemini", Ask{Prompt: "P", Yolo: true, Continue: true}, "gemini --yolo --skip-trust --resume latest --prompt=P", ""},
		{"opencode", Ask{Prompt: `"P"`, Continue: true}, "opencode run --continue", `"P"`},
		{"pi", Ask{Prompt: "@P", Input: "I"}, "pi -p", "@P\n\nI"},
		{"mine", Ask{Prompt: "P", Continue: true}, "mine once again --ask=P", ""},
	} {
		a, _ := table.Find(tc.agent)
		tc.ask.Print = true
		argv, err := a.Argv(tc.ask)
		if stdin := a.Stdin(tc.ask); strings.Join(argv, " ") != tc.argv || stdin != tc.stdin {
			t.Errorf("%s with %+v: got %q and stdin %q, %v; want %s and %q", tc.agent, tc.ask, argv, stdin, err, tc.argv, tc.stdin)
		}
	}
}

func TestContinueWithSubcommand(t *testing.T) {
	for _, tc := range []struct {
		agent, args string
		refused     bool
	}{
		{"codex", "exec", true},
		{"codex", "-c a=b exec --json", true},
		{"codex", "--profile exec", false},
		{"opencode", "run", false},
		{"claude", "-p", false},
	} {
		a, _ := Builtin().Find(tc.agent)
		if _, err := a.Argv(Ask{Continue: true, Args: strings.Fields(tc.args)}); errors.Is(err, ErrContinueSubcommand) != tc.refused {
			t.Errorf("%s --continue -- %s: got %v", tc.agent, tc.args, err)
		}
	}
}
