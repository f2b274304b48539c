package tty

import "testing"

func TestScreenUndoesJustWhatIsOn(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"plain text", "hello \x1b[31mred", ""},
		{"tidy program", "\x1b[?1049h\x1b[?25l\x1b[>1u\x1b[<u\x1b[?25h\x1b[?1049l", ""},
		{"no alternate screen", "\x1b[?25l\x1b[?2004h", "\x1b[?2004l\x1b[?25h"},
		{"several at once", "\x1b[?1049h\x1b[?1000;1006h\x1b[1m", "\x1b[m\x1b[?1006l\x1b[?1000l\x1b[?1049l"},
		{"keyboard on each screen", "\x1b[>1u\x1b[?1049h\x1b[>1u\x1b[>3u", "\x1b[<2u\x1b[?1049l\x1b[<1u"},
		{"other keys", "\x1b[>4;2m", "\x1b[>4m"},
		{"other keys off again", "\x1b[>4;2m\x1b[>4m", ""},
		{"cut in a sequence", "\x1b[?1004h\x1b[3", "\x18\x1b[?1004l"},
		{"full reset", "\x1b[?1049h\x1bc", ""},
	} {
		var whole, bytewise Screen
		whole.Watch([]byte(c.output))
		for _, b := range []byte(c.output) {
			bytewise.Watch([]byte{b})
		}
		for _, s := range []*Screen{&whole, &bytewise} {
			if got := string(s.Reset()); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestEscape(t *testing.T) {
	for _, c := range []struct {
		keys, want string
		leave      bool
	}{
		{"~.", "", true},
		{"ls\r~.x", "ls\r", true},
		{"a~.", "a~.", false},
		{"\r~/src\r~~.", "\r~/src\r~~.", false},
		{"\r\x1b[13;1:3u~\x1b[96;2:3u.", "\r\x1b[13;1:3u~\x1b[96;2:3u", true},
		{"~\x1b[D.", "~\x1b[D.", false},
		{"~\r~.", "~\r", true},
		{"\x1b[200~\r~.\x1b[201~", "\x1b[200~\r~.\x1b[201~", false},
		{"\x1b[200~x\x1b[201~\r~.", "\x1b[200~x\x1b[201~\r", true},
	} {
		if got, leave := NewEscape('~').Filter(nil, []byte(c.keys)); string(got) != c.want || leave != c.leave {
			t.Errorf("%q: got %q and %v, want %q and %v", c.keys, got, leave, c.want, c.leave)
		}
	}
}
