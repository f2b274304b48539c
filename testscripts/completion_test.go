package testscripts

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// Each profile defines its aliases after the completion line, as many real ones do.
var profiles = []struct {
	name, file, text string
	argv             []string
}{
	{"bash", ".bashrc", `eval "$(dl completion bash)"` + posixAliases, []string{"bash", "-i"}},
	{"zsh", ".zshrc", `autoload -Uz compinit; compinit -u; eval "$(dl completion zsh)"` + posixAliases, []string{"zsh", "-di"}},
	{"zsh without compinit", ".zshrc", `eval "$(dl completion zsh)"` + posixAliases, []string{"zsh", "-di"}},
	{"fish", ".config/fish/config.fish", `dl completion fish | source
alias c 'aid --claude'; alias cc 'c --yolo'; alias onbox 'dl box'
function fish_prompt; echo 'ready> '; end`, []string{"fish", "-i"}},
}

const posixAliases = `
alias c='aid --claude' cc='c --yolo' onbox='dl box'
PS1='ready> '`

func TestTabInRealShells(t *testing.T) {
	t.Parallel()
	for _, profile := range profiles {
		t.Run(profile.name, func(t *testing.T) {
			t.Parallel()
			need(t, profile.argv[0])
			s := newSandbox(t, sandbox.InProcess)
			for name, text := range map[string]string{
				profile.file:             profile.text,
				".config/dl/config.toml": "[workspaces.payments]\ntarget = 'box'\n[workspaces.'a big one']\ntarget = 'box'\n[agents.mine]\nlike = 'claude'\n",
				"other.conf":             "Host elsewhere\n",
				"my other.conf":          "Host away\n",
				"project/vars.env":       "",
				".local/share/fish/generated_completions/made":            "", // or fish starts a job to make them
				".cache/fish/generated_completions/made":                  "",
				".devpod/contexts/default/workspaces/shop/workspace.json": `{"id": "shop", "source": {"localFolder": "/shop"}}`,
			} {
				check(t, os.MkdirAll(filepath.Dir(filepath.Join(s.Home, name)), 0o700))
				check(t, os.WriteFile(filepath.Join(s.Home, name), []byte(text+"\n"), 0o600))
			}
			check(t, os.MkdirAll(filepath.Join(s.Remote, "src", "api"), 0o700))
			check(t, s.Command("dl", "box:src/api", "--no-share", "--", "true").Run())
			logins := s.Box.Logins()

			cmd := s.Command(profile.argv[0], profile.argv[1:]...)
			cmd.Dir = s.Home
			term, err := terminal.Start(cmd)
			check(t, err)
			defer term.Close()
			for _, tc := range [][2]string{
				{"dl pay", "dl payments"},
				{`dl a\ b`, "dl a big one"},
				{`dl 'a b`, "dl a big one"},
				{`dl -F my\ other.conf aw`, "dl -F my other.conf away"},
				{"dl loc", "dl local"},
				{"aid sho", "aid shop"},
				{"aid devpod:s", "aid devpod:shop"},
				{"aid box:s", "aid box:src/api"},
				{"aid box:src/", "aid box:src/api"},
				{"aid me@bo", "aid me@box"},
				{"aid ssh://me@bo", "aid ssh://me@box"},
				{"aid ./proj", "aid ./project/?"},
				{"dl -F other.conf els", "dl -F other.conf elsewhere"},
				{"dl recr", "dl recreate"},
				{"dl box recr", "dl box recreate"},
				{"dl rm pay", "dl rm payments"},
				{"dl rm box --fo", "dl rm box --force"},
				{"dl env box uns", "dl env box unset"},
				{"dl completion f", "dl completion fish"},
				{"dl box --transport=o", "dl box --transport=openssh"},
				{"dl box --env-file project/v", "dl box --env-file project/vars.env"},
				{"dl box --env-file=project/v", "dl box --env-file=project/vars.env"},
				{"dl box -e DL_SSH_C", "dl box -e DL_SSH_CONFIG"},
				{"dl box -- pay", "dl box -- pay"},
				{"aid me@box:src --gem", "aid me@box:src --gemini"},
				{"aid box --agent mi", "aid box --agent mine"},
				{"aid box pay", "aid box pay"},
				{"c pay", "c payments"},
				{"cc box:s", "cc box:src/api"},
				{"onbox recr", "onbox recreate"},
			} {
				_, err := term.Expect("ready> ")
				check(t, err)
				// Ctrl-A goes back to put an echo before the completed line.
				check(t, term.Type(tc[0]+"\t\x01printf 'got%s\\n' :; echo \r"))
				got, err := term.Expect(`got:\r\n(?:\x1b[^a-z]*\a)*(.*)\r\n`)
				check(t, err)
				if !regexp.MustCompile("^" + tc[1] + "$").MatchString(got[1]) {
					t.Errorf("%s<Tab> gave %q, want %q", tc[0], got[1], tc[1])
				}
			}
			if s.Box.Logins() != logins {
				t.Error("a Tab logged in to the host")
			}
		})
	}
}

// bash 3.2 would read the first word as arithmetic, if it were looked up among the aliases.
func TestCompletionOfAPathInTheSystemsBash(t *testing.T) {
	t.Parallel()
	bash := cmp.Or(os.Getenv("DL_TEST_BASH"), "/bin/bash")
	need(t, bash)
	const script = `eval "$(dl completion bash)"; COMP_LINE="$(command -v dl) recr"; COMP_POINT=${#COMP_LINE}
		_dl_complete dl recr; echo "${COMPREPLY[@]}"`
	if out, err := newSandbox(t, sandbox.InProcess).Command(bash, "-c", script).CombinedOutput(); string(out) != "recreate\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
