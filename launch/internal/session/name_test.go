package session

import (
	"strings"
	"testing"
)

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{
		"a": true, "Fix_1.2-b": true, strings.Repeat("x", 48): true,
		"": false, "a b": false, "../x": false, "a/b": false, ".a": false, "-a": false, "é": false, strings.Repeat("x", 49): false,
	} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q: got %v, want valid = %v", name, err, valid)
		}
	}
}

func TestBaseName(t *testing.T) {
	for want, q := range map[string]Query{
		"shell":   {},
		"make":    {Args: []string{"/usr/bin/make", "test"}},
		"my-tool": {Args: []string{".my tool"}},
		"command": {Args: []string{"..."}},
		"claude":  {Agent: Agent{Name: "claude"}, Args: []string{"-x"}},
		"agent":   {Agent: Agent{Name: "日本"}},
		"x.sh":    {Args: []string{"./x.sh"}},
	} {
		wantEqual(t, "the name", q.baseName(), want)
	}
}

func TestNumberedNames(t *testing.T) {
	wantEqual(t, "free", freeName([]Session{idle("a-2")}, "a"), "a")
	wantEqual(t, "taken", freeName([]Session{idle("a"), idle("a-2"), idle("a-4")}, "a"), "a-3")
	for name, want := range map[string]bool{"a": true, "a-2": true, "a-10": true, "a-": false, "a2": false, "a-b": false, "a-2-3": false, "b": false} {
		if got := derivesFrom(name, "a"); got != want {
			t.Errorf("%s derives from a: got %v", name, got)
		}
	}
}
