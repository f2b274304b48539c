package testscripts

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The sh of every Mac is bash 3.2, which no registry has. It finds the end of $( )
// by counting quotes and parentheses, with no regard for the grammar. So a case
// pattern written "a)" ends it early, and a lone quote or parenthesis in a comment or
// a here-document misleads it. shellcheck covers what later versions of bash added.
func TestScriptsSuitBash32(t *testing.T) {
	scripts := 0
	check(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".sh" {
			return err
		}
		scripts++
		text, err := os.ReadFile(path)
		for _, body := range misreadByBash32(string(text)) {
			t.Errorf("%s: bash 3.2 may misread $(%s); in there, write case patterns as (a), and use no comment or here-document", path, body)
		}
		return err
	}))
	if scripts == 0 {
		t.Error("found no script")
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
		if got := misreadByBash32(script); len(got) != want {
			t.Errorf("%q: found %q, want %d", script, got, want)
		}
	}
}

var (
	substitutionStart = regexp.MustCompile(`(?m)^\s*#.*|\$\([^(]`)
	quotedText        = regexp.MustCompile(`^(?s:\\.|'[^']*'|"(?:\\.|[^"\\$]|\$[^(])*")`)
	commentOrHereDoc  = regexp.MustCompile(`\s#|<<`)
	caseWord          = regexp.MustCompile(`\bcase\s`)
)

// misreadByBash32 returns the text of each suspect $( ), as far as bash 3.2 would read.
func misreadByBash32(script string) (bodies []string) {
	for _, at := range substitutionStart.FindAllStringIndex(script, -1) {
		if script[at[0]] != '$' {
			continue
		}
		body := unquotedUpToClose(script[at[0]+2:])
		if len(caseWord.FindAllString(body, -1)) != strings.Count(body, "esac") || commentOrHereDoc.MatchString(body) {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// unquotedUpToClose returns what stands outside quotes, up to the first unmatched ")".
func unquotedUpToClose(text string) string {
	var body strings.Builder
	for depth := 0; text != ""; {
		if quoted := quotedText.FindString(text); quoted != "" {
			text = text[len(quoted):]
			continue
		}
		switch text[0] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth < 0 {
			break
		}
		body.WriteByte(text[0])
		text = text[1:]
	}
	return body.String()
}
