package agents

import (
	"slices"
	"strings"
	"testing"
)

// herdr takes any other HERDR_AGENT for no hint at all, and says nothing.
func TestIDsAreHerdrs(t *testing.T) {
	known := strings.Fields(`agy amp claude cline codex copilot cursor devin droid gemini grok hermes
		kilo kimi kiro letta maki mastracode muse omp opencode pi qodercli qwen`)
	for _, a := range Builtin() {
		if !slices.Contains(known, a.ID) {
			t.Errorf("herdr does not know %q, the id of %s", a.ID, a.Name)
		}
		if err := a.check(); err != nil {
			t.Errorf("%s: %v", a.Name, err)
		}
	}
}

func TestEveryRowsArgv(t *testing.T) {
	want := map[string]string{
		"claude":   "claude --continue --model M --dangerously-skip-permissions A -- P",
		"codex":    "codex resume --last -m M --dangerously-bypass-approvals-and-sandbox A -- P",
		"gemini":   "gemini --resume latest -m M --yolo --skip-trust A --prompt-interactive=P",
		"copilot":  "copilot --continue --model M --allow-all A --interactive=P",
		"opencode": "opencode -m M --auto A --prompt=P",
		"qwen":     "qwen --continue -m M --yolo A --prompt-interactive=P",
		"cline":    "cline -m M A -i -- P",
		"pi":       "pi --continue --model M A -- P",
		"omp":      "omp --continue --model M A -- P",
		"kilo":     "kilo --continue -m M --auto A --prompt=P",
		"grok":     "grok --continue -m M --always-approve A P",
		"kimi":     "kimi --continue -m M --auto A",
		"hermes":   "hermes chat --resume latest -m M --yolo A --query=P",
		"maki":     "maki --continue -m M --yolo A P",
		"droid":    "droid A P",
		"cursor":   "cursor-agent --continue --model M --force A P",
		"devin":    "devin --continue --model M --permission-mode dangerous A -- P",
		"kiro":     "kiro-cli chat --resume --model M --trust-all-tools A P",
		"amp":      "amp A",
		"agy":      "agy --continue --model M --dangerously-skip-permissions A --prompt-interactive P",
	}
	if len(Builtin()) != len(want) {
		t.Errorf("the table has %d rows, and this test %d", len(Builtin()), len(want))
	}
	for _, a := range Builtin() {
		ask := Ask{Args: []string{"A"}, Yolo: a.CanYolo(), Continue: a.Continue != nil && a.Traps&ContinueDropsPrompt == 0}
		if a.Prompt != nil {
			ask.Prompt = "P"
		}
		if a.Model != nil {
			ask.Model = "M"
		}
		if argv, err := a.Argv(ask); strings.Join(argv, " ") != want[a.Name] {
			t.Errorf("%s: got %q, %v; want %s", a.Name, argv, err, want[a.Name])
		}
	}
}

func TestContinueKeepsApprovals(t *testing.T) {
	table, err := With(map[string]Custom{
		"own-words": {Like: "codex", Continue: []string{"resume"}},
		"never":     {Like: "codex", NeverAsks: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"codex":     "codex fork --last",
		"claude":    "claude --continue",
		"own-words": "codex resume",
		"never":     "codex resume --last",
	} {
		a, _ := table.Find(name)
		if argv, err := a.Argv(Ask{Continue: true}); strings.Join(argv, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", name, argv, err, want)
		}
	}
}

func TestEnv(t *testing.T) {
	a := Agent{FixedEnv: []string{"A="}, YoloEnv: []string{"B=1"}}
	for yolo, want := range map[bool][]string{false: {"A="}, true: {"A=", "B=1"}} {
		if got := a.Env(Ask{Yolo: yolo}); !slices.Equal(got, want) {
			t.Errorf("with yolo %t: got %q, want %q", yolo, got, want)
		}
	}
}

func TestTraps(t *testing.T) {
	for _, tc := range []struct{ agent, prompt, want string }{
		{"claude", "update", "update "},
		{"claude", "setup-token", "setup-token "},
		{"claude", "update it", "update it"},
		{"claude", "/review", "/review"},
		{"claude", "--help me", "--help me"},
		{"claude", "{model} {prompt}", "{model} {prompt}"},
		{"cline", "auth", "auth "},
		{"codex", "update", "update"},
		{"qwen", `"a" or "b"`, `--prompt-interactive="a" or "b" `},
		{"qwen", `"a" or b`, `--prompt-interactive="a" or b`},
		{"opencode", "'a'", "--prompt='a' "},
		{"pi", "@bob says so", " @bob says so"},
		{"grok", "--always-approve", " --always-approve"},
		{"cursor", "logout", "logout "},
	} {
		a, _ := Builtin().Find(tc.agent)
		if argv, err := a.Argv(Ask{Prompt: tc.prompt}); err != nil || argv[len(argv)-1] != tc.want {
			t.Errorf("%s with %q: got %q, %v; want it to end in %q", tc.agent, tc.prompt, argv, err, tc.want)
		}
	}
}

func TestCustomRows(t *testing.T) {
	table, err := With(map[string]Custom{
		"claude": {Command: []string{"claude", "--ide"}},
		"mine":   {Like: "claude", Command: []string{"my-claude"}},
		"new":    {Command: []string{"new"}, Prompt: []string{"--ask={prompt}"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name, id, argv string
		installs       bool
	}{
		{"claude", "claude", "claude --ide -- P", true},
		{"mine", "claude", "my-claude -- P", false},
		{"new", "new", "new --ask=P", false},
	} {
		a, _ := table.Find(tc.name)
		argv, _ := a.Argv(Ask{Prompt: "P"})
		if a.ID != tc.id || strings.Join(argv, " ") != tc.argv || (a.Installer != "") != tc.installs {
			t.Errorf("%s is %+v, with argv %q", tc.name, a, argv)
		}
	}
}

func TestCustomRowsThatRelayActivity(t *testing.T) {
	table, err := With(map[string]Custom{
		"inherits": {Like: "pi"},
		"off":      {Like: "pi", RelayActivity: new(false)},
		"on":       {Command: []string{"new"}, RelayActivity: new(true)},
		"unset":    {Command: []string{"new"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"inherits": true, "off": false, "on": true, "unset": false} {
		if a, _ := table.Find(name); a.RelayActivity != want {
			t.Errorf("%s: RelayActivity is %t, want %t", name, a.RelayActivity, want)
		}
	}
}

func TestCustomRowsThatNeverAsk(t *testing.T) {
	for _, tc := range []struct {
		custom Custom
		want   bool
	}{
		{Custom{Like: "gemini", Command: []string{"gemini", "--yolo"}}, true},
		{Custom{Like: "devin", Command: []string{"devin", "--permission-mode", "dangerous"}}, true},
		{Custom{Like: "devin", Command: []string{"devin", "--permission-mode", "normal"}}, false},
		{Custom{Command: []string{"wrapper"}, NeverAsks: true}, true},
		{Custom{Command: []string{"wrapper"}}, false},
	} {
		table, err := With(map[string]Custom{"mine": tc.custom})
		if a, _ := table.Find("mine"); err != nil || a.NeverAsks != tc.want {
			t.Errorf("%+v: NeverAsks is %t, %v", tc.custom, a.NeverAsks, err)
		}
	}
}

func TestBadCustomRows(t *testing.T) {
	for want, custom := range map[string]map[string]Custom{
		"not a built-in":      {"mine": {Like: "clod"}},
		"no command":          {"mine": {}},
		"no {prompt}":         {"claude": {Prompt: []string{"--ask"}}},
		"no {model}":          {"claude": {Model: []string{"-m"}}},
		"print cannot hold":   {"claude": {Print: []string{"-p", "{prompt}"}}},
		"print_prompt has no": {"claude": {PrintPrompt: []string{"--"}}},
		"only letters":        {"my agent": {Like: "claude"}},
	} {
		if _, err := With(custom); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", custom, err, want)
		}
	}
}
