package cli

import (
	"regexp"
	"strings"
	"testing"

	"aid/launch/internal/localhost"
)

func TestNotification(t *testing.T) {
	for _, c := range []struct{ env, text, want string }{
		{"TERM=xterm-256color", "hi", ""},
		{"TERM=xterm-256color TERM_PROGRAM=Apple_Terminal", "hi", ""},
		{"TERM_PROGRAM=iTerm.app", "4;1", "<]9;dl: a;b: 4;1<\\"},
		{"LC_TERMINAL=iTerm2", "hi", "<]9;dl: a;b: hi<\\"},
		{"TERM=xterm-ghostty KITTY_WINDOW_ID=1", "x;y", "<]777;notify;a,b;x,y<\\"},
		{"TERM=foot LC_TERMINAL=iTerm2", "hi", "<]777;notify;a,b;hi<\\"},
		{"TERM=xterm-kitty", "hi", "<]99;i=ID:d=0;a;b<\\<]99;i=ID:d=1:p=body;hi<\\"},
		{"TERM=tmux-256color TMUX=/s,1,0 WEZTERM_PANE=0", "hi", "<Ptmux;<<]777;notify;a,b;hi<<\\<\\"},
		{"TERM=foot", "a\a\x1b]52;c\u009c\x9c\r\n\tb", "<]777;notify;a,b;a??]52,c?\ufffd? b<\\"},
		{"TERM=foot", strings.Repeat("é", 300), "<]777;notify;a,b;" + strings.Repeat("é", 200) + "<\\"},
	} {
		got := Notification(localhost.Machine{Environ: strings.Fields(c.env)}.Getenv, "a;b", c.text)
		got = regexp.MustCompile(`i=\w+`).ReplaceAllString(strings.ReplaceAll(got, "\x1b", "<"), "i=ID")
		if got != c.want {
			t.Errorf("%s, %q: got %q, want %q", c.env, c.text, got, c.want)
		}
	}
}
