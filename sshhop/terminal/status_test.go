package terminal

import (
	"slices"
	"testing"
)

// scanBytes feeds the output a byte at a time, so every sequence is split.
func scanBytes(output string) *Scanner {
	var s Scanner
	for i := range len(output) {
		s.Scan([]byte{output[i]})
	}
	return &s
}

func TestTitle(t *testing.T) {
	for output, want := range map[string]string{
		"text":                         "",
		"\x1b]0;✳ fix; then test\a":    "✳ fix; then test",
		"\x1b]0;old\a\x1b]2;new\x1b\\": "new",
		"\x1b]2;old\a\x1b]2;\a":        "",
		"\x1b]2;kept\a\x1b]1;icon\a":   "kept",
		"\x1b]2;kept\a\x1b]2;unfinis":  "kept",
	} {
		if got := scanBytes(output).Title(); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestReports(t *testing.T) {
	osc := func(fields ...string) (output string) {
		for _, f := range fields {
			output += "\x1b]7501;" + f + "\x1b\\"
		}
		return output
	}
	for output, want := range map[string][]StateReport{
		osc("?"):                           nil,
		osc("state=working", "?"):          {{State: "working"}},
		osc("state=working", "state=done"): {{State: "done"}},

		osc("state=blocked:kind=auth:title=TG9nIGlu:msg=w6k/Cg=="): {{State: "blocked", Kind: "auth", Title: "Log in", Message: "é?\n"}},
		osc("app=x:msg=aGk:state=error"):                           {{State: "error", Message: "hi"}},
		osc("state=idle:msg=!!!!"):                                 {{State: "idle"}},

		osc("state=idle:id=a", "state=working:id=b", "state=done:id=a"):  {{State: "working"}, {State: "done"}},
		osc("state=idle:id=a", "state=working:id=b", "state=clear:id=a"): {{State: "working"}},
		osc("state=idle:id=a", "state=working", "state=clear"):           nil,

		osc("state=idle:id=a", "state=blocked:id=a/b", "state=error:id=a/b/c", "state=done:id=ab", "state=clear:id=a"): {{State: "done"}},
		osc("state=idle:id=a", "state=blocked:id=a/b", "state=clear:id=a/b"):                                           {{State: "idle"}},
		osc("state=blocked:id=a/b", "state=idle:id=a"):                                                                 {{State: "blocked"}, {State: "idle"}},

		osc("state=working") + "\x1b]133;A\a": nil,
	} {
		if got := scanBytes(output).Reports(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
