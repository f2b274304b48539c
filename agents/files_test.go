package agents

import (
	"slices"
	"strings"
	"testing"
)

func TestBuiltinFilesAreValid(t *testing.T) {
	for _, row := range Builtin() {
		if err := row.checkFiles(); err != nil || !row.FirstRun.File.valid() {
			t.Errorf("%s: %v", row.Name, err)
		}
		if err := row.checkPreferences(); err != nil {
			t.Errorf("%s: %v", row.Name, err)
		}
	}
}

func TestCustomFiles(t *testing.T) {
	for want, rows := range map[string][]Custom{
		"setup needs a folder": {{Command: []string{"x"}, Setup: Setup{Files: []string{"a"}}}},
		"folder takes": {
			{Like: "claude", Folder: Location{"$HOME"}},
			{Like: "claude", Folder: Location{"~"}},
			{Like: "claude", Folder: Location{"/etc/x"}},
			{Like: "claude", Folder: Location{"$(id)", "~/x"}},
			{Like: "claude", Folder: Location{"$1", "~/x"}},
		},
		"setup cannot take": {
			{Like: "claude", Setup: Setup{Files: []string{"../.ssh"}}},
			{Like: "claude", Setup: Setup{Files: []string{"."}}},
			{Like: "claude", Setup: Setup{Skills: []string{"~/"}}},
			{Like: "claude", Setup: Setup{Beside: "/etc/x"}},
		},
		"preferences.keys needs": {{Command: []string{"x"}, Preferences: Preferences{Keys: keysOf(Word, "a")}}},
		"a way to pass":          {{Like: "gemini", Preferences: Preferences{Files: []string{"a.json"}, Keys: keysOf(Word, "a")}}},
		"files cannot take":      {{Like: "claude", Preferences: Preferences{Files: []string{"a.yaml"}}}},
		"keys cannot take": {
			{Like: "claude", Preferences: Preferences{Keys: keysOf("table", "env")}},
			{Like: "codex", Preferences: Preferences{Keys: keysOf(Rules, "deny")}},
		},
		"beside_args needs": {{Like: "claude", Setup: Setup{BesideArgs: []string{"-x"}}}},
	} {
		for _, row := range rows {
			if _, err := With(map[string]Custom{"mine": row}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%+v: got %v, want %q", row, err, want)
			}
		}
	}
	table, err := With(map[string]Custom{"claude": {Setup: Setup{Private: []string{"notes"}}}})
	if row, _ := table.Find("claude"); err != nil || !slices.Contains(row.Setup.Private, ".credentials.json") {
		t.Errorf("a user's private files replace the built-in ones: %v", err)
	}
}

func TestResuming(t *testing.T) {
	for _, test := range []struct {
		agent string
		ask   Ask
		want  string
	}{
		{"claude", Ask{Prompt: "--continue"}, "claude --resume ID -- --continue "},
		{"claude", Ask{Print: true}, "claude -p --resume ID"},
		{"codex", Ask{}, "codex fork ID"},
		{"codex", Ask{Yolo: true}, "codex resume ID --dangerously-bypass-approvals-and-sandbox"},
		{"codex", Ask{Print: true}, "codex exec --skip-git-repo-check -c sandbox_mode=read-only resume ID"},
	} {
		row, _ := Builtin().Find(test.agent)
		test.ask.Continue = true
		argv, err := row.Argv(test.ask)
		if got := strings.Join(row.Resuming(argv, "ID"), " "); err != nil || got != test.want {
			t.Errorf("got %q (%v), want %q", got, err, test.want)
		}
	}
}
