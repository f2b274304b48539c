package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aid/launch/internal/fault"
)

func load(t *testing.T, user, project string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"config.toml": user, ".dl.toml": project} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "config.toml"), dir)
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ user, project, msg, hint string }{
		{user: "\nagnet = 'claude'", msg: `config.toml:2: key "agnet"`, hint: "did you mean agent?"},
		{user: "[workspaces.a]\ntarget = 'b'\nforward-env = []", msg: `:3: key "forward-env"`, hint: "did you mean forward_env?"},
		{user: "[workspace.a]\ntarget = 'b'", msg: `:1: key "workspace"`, hint: "did you mean workspaces?"},
		{user: "[workspaces]\na = { taget = 'b' }", msg: `:2: key "taget"`, hint: "did you mean target?"},
		{user: "[agents.a]\ncomand = ['a']", msg: `:2: key "comand"`, hint: "did you mean command?"},
		{user: "yolo = 'yes'", msg: ":1: this key takes no string"},
		{user: "[env]\nPORT = 8080", msg: ":2: this key takes no integer", hint: "quoted"},
		{user: "\nagent =\u00a0'claude'", msg: ":2: unexpected character U+00A0", hint: "plain spaces"},
		{user: "env = { A = 'é', B = “secret” }", msg: ":1: unexpected character U+201C", hint: "straight quotes"},
		{user: "```toml\nagent = 'claude'\n```", msg: ":1: this line is a Markdown code fence", hint: "remove"},
		{user: "[env]\nA = secret", msg: "config.toml:2: "},
		{user: "[env]\n'A B' = 'secret'", msg: `"A B" is not a variable's name`},
		{user: "forward_env = ['A=secret']", msg: `forward_env cannot take "A"`},
		{user: "agent = 'cluade'", msg: `unknown agent "cluade"`, hint: "did you mean claude?"},
		{user: "holder = 'screen'", msg: `holder cannot be "screen"`, hint: `"auto" or "tmux"`},
		{user: "detach_key = 'q'", msg: `detach_key cannot be "q"`, hint: "ctrl-]"},
		{user: "detach_key = 'ctrl-m'", msg: `detach_key cannot be "ctrl-m"`, hint: "the same as other keys"},
		{user: "engine = 'podman'", msg: `engine cannot be "podman"`, hint: `"devpod" or "devsy"`},
		{project: "engine = 'devsy'", msg: `key "engine"`, hint: "may set only"},
		{project: "holder = 'tmux'", msg: `key "holder"`, hint: "may set only"},
		{user: "[workspaces.local]\ntarget = 'b'", msg: "local is reserved"},
		{user: "[workspaces.a]\ndir = 'b'", msg: `"a" has no target`},

		{project: "yolo = true", msg: `.dl.toml:1: key "yolo"`, hint: "may set only"},
		{project: "credentials = true", msg: `key "credentials"`},
		{project: "forward_env = ['*']", msg: `key "forward_env"`},
		{project: "[env]\nA = 'secret'", msg: `key "env"`},
		{project: "[agents.claude]\ncommand = ['x']", msg: `key "agents"`, hint: "may set only"},
		{project: "workspaces.a.target = 'b'", msg: `key "target"`, hint: "may set only"},
		{project: "workspaces = { a = { yolo = true } }", msg: `key "yolo"`},
		{project: "[workspaces.local]\ndir = '/'", msg: "local is reserved"},
		{project: "[workspaces.a]\nagent = 'cline'", msg: "never asks"},
		{user: "[agents.mine]\nlike = 'pi'", project: "agent = 'mine'", msg: "never asks"},
	} {
		_, err := load(t, c.user, c.project)
		got, ok := errors.AsType[*fault.Error](err)
		if !ok || got.Code != fault.Usage || !strings.Contains(got.Msg, c.msg) || !strings.Contains(got.Hint, c.hint) || strings.Contains(got.Msg, "secret") {
			t.Errorf("%q and %q give %#v; want %q and the hint %q", c.user, c.project, err, c.msg, c.hint)
		}
	}
}

func TestYoloAtTheTopDoesNotCoverThisMachine(t *testing.T) {
	c, err := load(t, "\ufeffyolo = true\r\n"+`
workspaces.here = { target = "local" }
workspaces.trusted = { target = "here", yolo = true }
workspaces.careful = { target = "box", yolo = false }
workspaces.a = { target = "b" }
workspaces.b = { target = "a" }`, "")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"box": true, "a": true, "trusted": true, "local": false, "here": false, "careful": false} {
		if yolo := c.Workspace(name).Yolo; (yolo != nil && *yolo) != want {
			t.Errorf("yolo for %s is not %v", name, want)
		}
	}
}

// A project file comes with a cloned repository, so no shape of one may be costly to refuse.
func TestHugeFilesAreRefusedAtTheFirstBadKey(t *testing.T) {
	const parts = 160_000
	dotted := strings.Repeat("a.", parts) + "b"
	for project, want := range map[string]string{
		dotted + " = 1":                                `:1: key "a" is not allowed here`,
		"\n[" + dotted + "]":                           `:2: key "a" is not allowed here`,
		"workspaces = { " + dotted + " = 1 }":          `:1: key "a" is not allowed here`,
		"agent." + dotted + " = 1":                     `:1: this key takes no table`,
		strings.Repeat("[[a]]\n", parts):               `:1: key "a" is not allowed here`,
		strings.Repeat("a", parts) + " = 1":            `aaa" is not allowed here`,
		"agent = '" + strings.Repeat("a", parts) + "'": `unknown agent "aaa`,
	} {
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = load(t, "", project) })
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 400 || allocations > parts/10 {
			t.Errorf("%.40q: %.0f allocations, and the error %.400v; want few, and %q", project, allocations, err, want)
		}
	}
}
