package local

import (
	"strings"
	"testing"
)

func TestDefaultBranches(t *testing.T) {
	for list, want := range map[string]string{
		"":                                  "",
		"heads/fix 1":                       "",
		"heads/master 1,heads/main 2":       "main=2",
		"heads/fix 1,remotes/origin/main 2": "origin/main=2",
		"heads/dev 1,heads/main 2,remotes/origin/HEAD 3 refs/remotes/origin/dev":                                  "dev=1 origin/dev=3",
		"heads/main 2,remotes/origin/HEAD 3 refs/remotes/origin/main,remotes/origin/main 3":                       "main=2 origin/main=3",
		"heads/a 1,heads/b 2,remotes/fork/HEAD 3 refs/remotes/fork/a,remotes/origin/HEAD 4 refs/remotes/origin/b": "b=2 fork/a=3 origin/b=4",
	} {
		var got []string
		for _, ref := range defaultBranches(lines("refs/", strings.FieldsFunc(list, func(c rune) bool { return c == ',' }))) {
			got = append(got, ref.ShortName()+"="+ref.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", list, got, want)
		}
	}
}
