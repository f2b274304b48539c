package preferences

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aid/agents"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/sshhop/shlib/shtest"
)

// read writes files in a new home, for which HOME stands in them, and reads the preferences for a line. The checkout is ~/src/app.
// A text that starts with an arrow makes a link.
func read(t *testing.T, line []string, files ...string) (_ *Set, home string, _ error) {
	t.Helper()
	home, _ = filepath.EvalSymlinks(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		file := filepath.Join(home, pair[0])
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		var err error
		if target, isLink := strings.CutPrefix(pair[1], "-> "); isLink {
			err = os.Symlink(target, file)
		} else {
			err = os.WriteFile(file, []byte(strings.ReplaceAll(pair[1], "HOME", home)), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	row, _ := agents.Builtin().Find(line[0])
	checkout := filepath.Join(home, "src/app")
	set, err := Read(localhost.Machine{Environ: []string{"HOME=" + home}, Dir: checkout}, row, line, Checkout{Dir: checkout, IsCopy: true, Start: checkout})
	return set, home, err
}

// launched returns the arguments that the agent gets, on one line.
func launched(t *testing.T, set *Set, line []string) string {
	t.Helper()
	launch := Launch{Set: set, Dir: `'/copy [1]'`}
	cmd := exec.Command("sh", append([]string{"-c", launch.Need(line).Setup + "\nshift; printf %s \"$*\"", "sh"}, line...)...)
	cmd.Env = []string{"HOME=/there", "PATH=" + t.TempDir()}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestArguments(t *testing.T) {
	const claude, codex, pi = ".claude/settings.json", ".codex/config.toml", ".pi/agent/settings.json"
	const mine = `{"theme": "light", "model": "opus", "permissions": {"deny": ["WebFetch"]}}`
	for name, c := range map[string]struct {
		line  string
		files []string
		want  string
	}{
		"none":       {"claude -- hi", nil, "-- hi"},
		"empty":      {"claude", []string{claude, " \n"}, ""},
		"known":      {"claude -p -- hi", []string{claude, mine}, `--settings {"model":"opus","permissions":{"deny":["WebFetch"]},"theme":"light"} -p -- hi`},
		"turned off": {"claude", []string{claude, "-> /dev/null"}, ""},
		"saved on Windows": {
			"claude", []string{claude, "\ufeff{\r\n\t\"theme\"\t:\"light\"\r\n}\r\n"}, `--settings {"theme":"light"}`,
		},
		"nothing rides along": {"claude", []string{claude, `{"env": {"K": "v"}, "hooks": {}, "apiKeyHelper": "x", "theme": {"hooks": 1}, "model": "--yolo",
			"outputStyle": "$(id)", "alwaysThinkingEnabled": "x", "permissions.ask": ["x"], "modelSettings": {"m": {"effortLevel": "low", "env": "x"}},
			"permissions": {"allow": ["Bash"], "defaultMode": "bypassPermissions", "additionalDirectories": ["/"], "ask": ["Bash(echo 'it' $HOM \"<&>\")"]}}`},
			`--settings {"modelSettings":{"m":{"effortLevel":"low"}},"permissions":{"ask":["Bash(echo 'it' $HOM \"<&>\")"]}}`},
		"older file": {"claude", []string{".claude.json", `{"theme": "dark", "editorMode": "vim", "primaryApiKey": "x"}`, claude, `{"theme": "light"}`},
			`--settings {"editorMode":"vim","theme":"light"}`},
		"private to the checkout": {"claude", []string{claude, mine, "src/app/.claude/settings.local.json", `{"theme": "dark", "permissions": {"deny": ["Bash"]}}`},
			`--settings {"model":"opus","permissions":{"deny":["WebFetch","Bash"]},"theme":"dark"}`},
		"the checkout cancels no rule of mine": {"claude", []string{claude, `{"permissions": {"deny": ["Read(*.env)"]}}`,
			"src/app/.claude/settings.local.json", `{"permissions": {"deny": ["Read(*.env)", "Read(!a.env)"]}}`},
			`--settings {"permissions":{"deny":["Read(!a.env)","Read(*.env)"]}}`},
		"the project decides": {"claude", []string{claude, mine, "src/app/.claude/settings.json", `{"model": "m", "permissions": {"deny": []}}`},
			`--settings {"permissions":{"deny":["WebFetch"]},"theme":"light"}`},
		"private beats the project": {"claude", []string{"src/app/.claude/settings.json", `{"model": "m"}`, "src/app/.claude/settings.local.json", `{"model": "p"}`},
			`--settings {"model":"p"}`},
		"codex's project decides": {"codex", []string{codex, "model = 'm'\ntui.theme = 't'", "src/app/.codex/config.toml", "tui.theme = 'p'"}, `-c model="m"`},
		"own inline": {`claude --settings={"theme":"x"} -p --settings {"theme":"dark","n":12345678901234567890,"permissions":{"deny":["Bash"],"allow":["Read"]}} --model m -- --settings`,
			[]string{claude, mine},
			`--settings={"theme":"x"} -p --settings {"n":12345678901234567890,"permissions":{"allow":["Read"],"deny":["Bash","WebFetch"]},"theme":"dark"} --model m -- --settings`},
		"own empties the list": {`claude --settings={"permissions":{"deny":[]},"model":"m"}`, []string{claude, mine},
			`--settings {"model":"m","permissions":{"deny":["WebFetch"]},"theme":"light"}`},
		"own effort": {`claude --settings={"effortLevel":"low"}`, []string{claude, `{"modelSettings": {"m": {"effortLevel": "high"}}}`}, `--settings {"effortLevel":"low"}`},

		"codex": {"codex exec -- hi", []string{codex, "model = 'm'\nnotify = ['x']\napproval_policy = 'never'\n[tui]\nvim_mode_default = true\nstatus_line = ['x']\n" +
			"[tui.keymap.global]\ncopy = ['f2', 'ctrl-\\']\n'a=1,b' = 'x'\nsubmit = {run = 'x'}"},
			`-c model="m" -c tui.keymap.global.copy=["f2","ctrl-\\"] -c tui.vim_mode_default=true exec -- hi`},
		"own -c": {"codex -m a -cpersonality=none --config=tui.theme=b -c model_verbosity=low",
			[]string{codex, "model = 'm'\npersonality = 'friendly'\ntui.theme = 't'\nmodel_verbosity = 'high'\nmodel_reasoning_effort = 'low'"},
			`-c model_reasoning_effort="low" -m a -cpersonality=none --config=tui.theme=b -c model_verbosity=low`},
		"own provider":  {"codex --oss", []string{codex, "model = 'm'"}, "--oss"},
		"profile":       {"codex -p deep", []string{codex, "model = 'm'", ".codex/deep.config.toml", "model = 'd'"}, `-c model="d" -p deep`},
		"older profile": {"codex", []string{codex, "model = 'm'\nprofile = 'deep'\nprofiles.deep.model = 'd'"}, `-c model="d"`},

		"pi":             {"pi -- hi", []string{pi, `{"theme": "light", "defaultProvider": "p", "defaultModel": "m", "shellPath": "x"}`}, "--models p/m --use-theme light -- hi"},
		"pi no provider": {"pi", []string{pi, `{"defaultModel": "m"}`}, ""},
		"pi subcommand":  {"pi list", []string{pi, `{"theme": "light"}`}, "list"},
	} {
		line := strings.Fields(c.line)
		if set, _, err := read(t, line, c.files...); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := launched(t, set, line); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestPathsInRules(t *testing.T) {
	for rule, want := range map[string]string{
		"Read(./.env)":                `"Read(./.env)"`,
		"Bash(/bin/rm *)":             `"Bash(/bin/rm *)"`,
		"Read(//etc/shadow)":          `"Read(//etc/shadow)"`,
		"Read(~/.ssh/**)":             `"Read(~/.ssh/**)"`,
		"Read(/HOME/.aws/**)":         `"Read(/HOME/.aws/**)","Read(~/.aws/**)"`,
		"Edit(/keys/*)":               `"Edit(/HOME/.claude/keys/*)","Edit(~/.claude/keys/*)","Edit(//there/.claude/keys/*)"`,
		"Read(~/src/app/secrets/**)":  `"Read(~/src/app/secrets/**)","Read(//copy ?1?/secrets/**)"`,
		"Read(~/src/*/.env)":          `"Read(~/src/*/.env)","Read(//copy ?1?/.env)"`,
		"Read(~/**/*.pem)":            `"Read(~/**/*.pem)","Read(//copy ?1?/**/*.pem)"`,
		"Edit(~/src)":                 `"Edit(~/src)","Edit(//copy ?1?/**)"`,
		"Read(~/src/application/key)": `"Read(~/src/application/key)"`,
	} {
		line := []string{"claude"}
		set, home, err := read(t, line, ".claude/settings.json", `{"permissions": {"deny": ["`+rule+`"]}}`)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.ReplaceAll(launched(t, set, line), home, "HOME"); got != `--settings {"permissions":{"deny":[`+want+`]}}` {
			t.Errorf("%s:\n got %s\nwant %s", rule, got, want)
		}
	}
}

func TestRefused(t *testing.T) {
	const claude = ".claude/settings.json"
	for _, c := range []struct{ line, file, text, want string }{
		{"claude", claude, "{\n\"env\": {\"K\": \"SECRET\"},\n}", "~/.claude/settings.json: line 3 is not valid JSON"},
		{"claude", claude, `{"permissions": {"deny": ["SECRET"]`, "line 1 is not valid JSON"},
		{"claude", claude, "\x00\x00\x00\x00", "line 1 is not valid JSON"},
		{"claude", claude, "-> /dev/zero", "not an ordinary file"},
		{"claude", claude, "-> gone", "the link settings.json is broken"},
		{"claude", ".claude", "-> gone", "the link .claude is broken"},
		{"codex", ".codex/rules", "-> gone", "the link rules is broken"},
		{"claude", claude, `{"permissions": [{"deny": ["SECRET"]}]}`, "permissions is not a table of rules"},
		{"claude", claude, `["SECRET"]`, "not a JSON object"},
		{"claude", claude, `{"permissions": {"deny": "SECRET"}}`, "permissions.deny is not a list of rules"},
		{"claude", claude, `{"permissions": {"ask": ["Bash", {"SECRET": 1}]}}`, "permissions.ask is not a list of rules"},
		{"claude", claude, `{"permissions": {"deny": ["` + strings.Repeat("x", 130<<10) + `"]}}`, "limit of 120 KiB"},
		{"claude", claude + "/folder", "", "is a directory"},
		{"claude", ".claude/keybindings.json", `{"bindings": [`, "keybindings.json: line 1"},
		{"claude --settings {SECRET", claude, "{}", "your --settings: line 1"},
		{`claude --settings {"permissions":1}`, claude, `{"permissions": {"deny": ["Bash"]}}`, "permissions.deny is not a list"},
		{"codex", ".codex/config.toml", "a = 1\nb = SECRET", "line 2 is not valid TOML"},
		{"codex", ".codex/rules/a.rules", "\nprefix_rule(['SECRET']", "a.rules: the statement on line 2 is not closed"},
	} {
		_, _, err := read(t, strings.Fields(c.line), c.file, c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.60s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestWhatStaysIsNamed(t *testing.T) {
	set, _, err := read(t, []string{"claude"},
		".claude/settings.json", `{"theme": "SECRET", "env": {"K": "SECRET"}, "a\u001b\nb": 1, "permissions": {"allow": ["SECRET"]},
			"sandbox": {"filesystem": {"denyRead": ["SECRET"]}}, "deniedMcpServers": []}`,
		".claude/keybindings.json", `{"x": "SECRET", "bindings": [{"context": "Chat", "x": "SECRET",
			"bindings": {"ctrl+e": "chat:externalEditor", "ctrl+s": null, "ctrl+k": "command:SECRET", "ctrl+j": {"run": "SECRET"}}}]}`)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(set.Describe(), "\n")
	for _, want := range []string{"launch: theme\n", "b, deniedMcpServers, env, permissions.allow, sandbox\n", "keybindings.json: ctrl+j, ctrl+k\n"} {
		if !strings.Contains(got, want) || strings.Contains(got, "SECRET") || strings.Contains(got, "\x1b") {
			t.Errorf("want %q, and no value, in:\n%s", want, got)
		}
	}
	if len(set.Warnings) != 1 || !strings.HasSuffix(set.Warnings[0], "do not hold there: sandbox") {
		t.Errorf("warnings: %q", set.Warnings)
	}
	if want := `{"bindings":[{"bindings":{"ctrl+e":"chat:externalEditor","ctrl+s":null},"context":"Chat"}]}` + "\n"; len(set.Files) != 1 || string(set.Files[0].Data) != want {
		t.Errorf("files: %s", set.Files)
	}
}

func TestOwnFileKeepsItsPaths(t *testing.T) {
	set, _, _ := read(t, []string{"claude"}, ".claude/settings.json", `{"theme": "light"}`)
	theirs, _ := parse(".json", `{"permissions": {"deny": ["Read(/a)"], "allow": ["Edit(/b)"]}, "sandbox": {"filesystem": {"denyRead": ["c", "/d", "~/e"]}}}`)
	const want = `{"permissions":{"allow":["Edit(//conf/b)"],"deny":["Read(//conf/a)"]},"sandbox":{"filesystem":{"denyRead":["/conf/c","/d","~/e"]}},"theme":"light"}`
	if got, err := set.merged(theirs, "/conf"); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestJoinedScripts(t *testing.T) {
	line := []string{"claude", "--settings", "file"}
	set, _, _ := read(t, line, ".claude/settings.json", `{"theme": "light"}`)
	launch := Launch{Set: set}
	shtest.Check(t, map[string]string{
		"launch": launch.Need(line).Setup, "merge": remote.FileScript(launch.findMerged() + mergeScript).Argv[2],
	}, "dl_folder_pattern", "dl_checkout_pattern", "dl_container_pattern")
}
