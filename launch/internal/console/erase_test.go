package console

import (
	"io"
	"strings"
	"testing"
)

func TestBackspaces(t *testing.T) {
	const long = "/a/path/that/is/longer/than/a/row.log"
	for _, c := range []struct {
		output, text string
		want         int
	}{
		{"> see /a.log", "/a.log", 6},
		{"> see /a.log ", "/a.log ", 7},
		{"> see /a.log \x1b[D", "/a.log ", 0}, // as in vim's normal mode
		{"> /é図.log", "/é図.log", 7},
		{"> " + long, long, len(long)},
		{"│ > see /a/b\\   │\r\n│   c.log   │\x1b[10G", `/a/b\ c.log`, 11},
		{"> see /a.log ", "/a.log", 0},
		{"> see /a.log\x1b[D", "/a.log", 0},
		{"> mine [Pasted text #1]", "/a.log", 0},
		{"> /a.log\r\n", "/a.log", 0},
		{"> other\r\n  a.log", "/b/a.log", 0},
		{"a.log", "/b/a.log", 0},
		{"> /e\u0301.log", "/e\u0301.log", 0},
		{"> /a.log\x1b[?2026h", "/a.log", 0},
		{"> mine", "", 0},
	} {
		console := onTerminal(io.Discard)
		s := console.Subscribe(Subscriber{Screen: true})
		_, _ = io.WriteString(console.Streams().Output, c.output)
		if got := s.Backspaces(c.text); got != strings.Repeat("\x7f", c.want) {
			t.Errorf("%q on a screen of %q: %d keys, want %d", c.text, c.output, len(got), c.want)
		}
	}
}
