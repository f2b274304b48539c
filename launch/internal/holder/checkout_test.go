package holder

import (
	"reflect"
	"testing"
)

func TestParseCheckout(t *testing.T) {
	for _, c := range []struct {
		gitDir, head string
		want         Checkout
	}{
		{"", "", Checkout{}},
		{"/src/api/.git", "ref: refs/heads/feat/x", Checkout{Branch: "feat/x"}},
		{"/src/worktrees/.git", "ref: refs/heads/.invalid", Checkout{}},
		{"/src/api/.git/worktrees/x", "0123abcd", Checkout{Repository: "/src/api"}},
		{"/src/x/../api.git/worktrees/x", "ref: refs/heads/x", Checkout{Repository: "/src/api.git", Branch: "x"}},
		{"dir.v1/../../api/.git/worktrees/x", "ref: refs/heads/x", Checkout{Repository: "/src/api", Branch: "x"}},
	} {
		if got := parseCheckout("/src/x/below", c.gitDir, c.head); got != c.want {
			t.Errorf("%s with %q is %+v, want %+v", c.gitDir, c.head, got, c.want)
		}
	}
}

func TestParseGitStatus(t *testing.T) {
	for out, want := range map[string]*GitStatus{
		"": nil,
		"# branch.oid (initial)\n# branch.head main\n? new\n":                   {Branch: "main", Changes: true},
		"\n# branch.oid abc\n# branch.head (detached)\n# branch.upstream o/m\n": {Head: "abc"},
	} {
		if got := parseGitStatus(out); !reflect.DeepEqual(got, want) {
			t.Errorf("%q is %+v, want %+v", out, got, want)
		}
	}
}
