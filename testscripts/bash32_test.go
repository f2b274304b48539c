package testscripts

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// The sh of every Mac is bash 3.2, which no registry has. It finds the end of $( )
// by counting quotes and parentheses, with no regard for the grammar. So a case
// pattern written "a)" ends it early, and a lone quote or parenthesis in a comment or
// a here-document misleads it. shellcheck covers what later versions of bash added.
func TestScriptsSuitBash32(t *testing.T) {
	t.Parallel()
	standIns, err := filepath.Glob("testdata/*/*.sh")
	check(t, err)
	all := productShell(t)
	for _, file := range append(standIns, "testdata/puppet.sh") {
		text, err := os.ReadFile(file)
		check(t, err)
		all = append(all, shellCode{file, string(text)})
	}
	for _, code := range all {
		pieces, err := withInnerCode(code.text)
		check(t, err)
		for text := range pieces {
			for _, body := range misreadByBash32(t, text) {
				t.Errorf("%s: bash 3.2 may misread %s; in there, write case patterns as (a), and use no comment or here-document", code.file, body)
			}
		}
	}
}

func TestMisreadByBash32(t *testing.T) {
	for script, want := range map[string]int{
		`x=$(case $1 in a) echo b ;; esac)`:               1,
		`x="$(case $1 in (a) b ;; c) d ;; esac)"`:         1,
		"x=$(\n# it's\necho a)":                           1,
		"x=$(cat <<E\n)\nE\n)":                            1,
		`x=$(case $1 in (a) echo ')' ${#1} ;; esac)`:      0,
		`case $(f) in a) x=$((1 << 2)) ;; esac`:           0,
		"# $(case in a comment)\nx=$(echo a\\) \"it's\")": 0,
	} {
		if got := misreadByBash32(t, script); len(got) != want {
			t.Errorf("%q: found %q, want %d", script, got, want)
		}
	}
}

// misreadByBash32 returns the text of each suspect $( ).
func misreadByBash32(t *testing.T, script string) (suspects []string) {
	t.Helper()
	file, err := parseShell(script)
	check(t, err)
	misleads := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CaseItem:
			return !node.Lparen.IsValid()
		case *syntax.Redirect:
			return node.Hdoc != nil
		}
		_, isComment := node.(*syntax.Comment)
		return isComment
	}
	for node := range syntax.Preorder(file) {
		if sub, ok := node.(*syntax.CmdSubst); ok && slices.ContainsFunc(slices.Collect(syntax.Preorder(sub)), misleads) {
			suspects = append(suspects, script[sub.Pos().Offset():sub.End().Offset()])
		}
	}
	return suspects
}
