package shtest

import (
	"strings"
	"testing"
)

func TestFaults(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{`x=1; echo "$x" "$HOME" "$1" "${y-}"`, ``, ""},
		{`echo "${x:?}"`, `x=1`, "a reads x, and never sets it"},
		{`echo $((x + 1))`, ``, "a reads x, and never sets it"},
		{`echo $(($(wc -c)))`, ``, ""},
		{`x=1`, ``, "a sets x, which no script reads"},
		{`x=1`, `read -r x; echo "$x"`, ""},
		{`x=1 cmd; export y=2`, ``, ""},
		{`f() { echo "$x"; }`, ``, ""},
		{`f() { echo "$x"; }; within f`, ``, "a reads x, and never sets it"},
		{`f() { echo "$x"; }; trap 'f; exit' EXIT`, ``, "a reads x, and never sets it"},
		{`h_show() { echo "$x"; }; "$1_show"`, ``, "a reads x, and never sets it"},
		{`f() { x=1; }; echo "$x"`, ``, "a reads x, and never sets it"},
		{`f`, `f() { :; }`, "a calls f, and lacks that function"},
		{`f() { :; }; f() { :; }`, ``, "a defines f twice"},
	} {
		if got := strings.Join(faults(map[string]string{"a": c.a, "b": c.b}, nil), "; "); got != c.want {
			t.Errorf("%s beside %q: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
}
