package picker

import (
	"strings"
	"testing"
)

func TestKeysMakeAChoice(t *testing.T) {
	items := []Item{{Name: "web2"}, {Name: "owner/repo@main"}, {Name: "web1"}}
	for keys, want := range map[string]string{
		"\r":                          "web2",
		"web\r":                       "web2",
		"orm\r":                       "owner/repo@main",
		"\x1b[B\x1bOB\x1b[B\r":        "web1",
		"\x1b[B\x1b[A\x1b[A\r":        "web2",
		"\x1b[3~\x1b[1;5C1\r":         "web1",
		"\x7fx\x7f1\r":                "web1",
		"zzz\x1b[B\x15\r":             "web2",
		"me@élan:src\x1b[B\x1b[A\r":   "me@élan:src",
		"\x1b[200~b\r1\x1b[201~\r":    "web1",
		"\x1b]11;?\a\x1b[49u\x1b[13u": "web1",
		"web\x03":                     "",
		"web\x1b":                     "",
		"web":                         "",
	} {
		l, got := newList(items), "no choice"
		readKeys(strings.NewReader(keys), func(key rune) (done bool) {
			got, done = l.press(key)
			l.render(1, 1)
			return done
		})
		if got != want {
			t.Errorf("%q chose %q, want %q", keys, got, want)
		}
	}
}
