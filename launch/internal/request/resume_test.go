package request

import (
	"strings"
	"testing"

	"aid/launch/internal/localhost"
)

func TestResumeLine(t *testing.T) {
	claude := Agent{Name: "claude", CanContinue: true}
	for _, tc := range []struct {
		name, workspace, session string
		flags                    Flags
		agent                    Agent
		want                     string
	}{
		{
			name: "what happens once is left out", workspace: "box",
			flags: Flags{Branch: new("x"), Rm: true, Verbose: true},
			agent: Agent{Name: "mine", Model: "m", Yolo: true, Install: true, HasPrompt: true, CanContinue: true},
			want:  "aid box --agent=mine --model=m --yolo --continue --branch=x",
		},
		{
			name: "paths are absolute", workspace: "../proj", flags: Flags{SSHConfig: "cfg"}, agent: claude,
			want: "aid /home/proj --agent=claude --no-yolo --continue --ssh-config=/home/me/cfg",
		},
		{
			name: "a session keeps its variables, arguments and notify line", workspace: "box", session: "amp-2",
			flags: Flags{Env: []string{"K=secret"}, Persist: new(true), Notify: new("secret")}, agent: Agent{Name: "amp", Args: []string{"x"}},
			want: "aid box --agent=amp --no-yolo --name=amp-2",
		},
		{name: "variables", workspace: "box", flags: Flags{Env: []string{"K"}}, agent: claude},
		{name: "an env file", workspace: "box", flags: Flags{EnvFile: []string{"f"}}, agent: claude},
		{name: "arguments", workspace: "box", agent: Agent{Name: "claude", CanContinue: true, Args: []string{"x"}}},
		{name: "a token in the URL", workspace: "https://token@example.com/a/b.git", session: "claude", agent: claude},
		{name: "no way to continue", workspace: "box", agent: Agent{Name: "amp"}},
	} {
		argv := Request{Workspace: tc.workspace, Flags: tc.flags, Agent: &tc.agent}.ResumeLine(localhost.Machine{Dir: "/home/me"}, tc.session)
		if got := strings.Join(argv, " "); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
