package pane

import "testing"

func TestSubject(t *testing.T) {
	for _, tc := range []struct{ workspace, cwd, host, dir string }{
		{"box:src/api", "", "box", "src/api"},
		{"box:src/api", "web", "box", "web"},
		{"me@box", "", "box", "me"},
		{"owner/repo", "", "repo", ""},
		{"local", "", "local", "/here"},
	} {
		var p Pane
		p.machine.Dir, p.request.Flags.Cwd = "/here", tc.cwd
		if got := p.subject(Labels{Workspace: tc.workspace}); got.Host != tc.host || got.Dir != tc.dir {
			t.Errorf("%+v: got %+v", tc, got)
		}
	}
}
