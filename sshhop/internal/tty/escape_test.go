package tty

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
)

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
		{"\x1b[13u\x1b[57441;2u\x1b[96:126;2u\x1b[46u", "\x1b[13u\x1b[57441;2u", true},
		{"\r\x1b[I\x1b[?62c~.", "\r\x1b[I\x1b[?62c", true},
		{"a\x1b]l\r~.\x1b\\", "a\x1b]l\r~.\x1b\\", false},
		{"a\x1b[", "a\x1b[", false},
	} {
		synctest.Test(t, func(t *testing.T) {
			for _, from := range []io.Reader{strings.NewReader(c.keys), inPieces(c.keys)} {
				var got strings.Builder
				left := false
				if Relay(&got, from, '~', func() { left = true }); got.String() != c.want || left != c.leave {
					t.Errorf("%q: got %q and %v, want %q and %v", c.keys, got.String(), left, c.want, c.leave)
				}
			}
		})
	}
}

// inPieces reads keys one character at a time. An Esc comes with the next, since
// one that is read alone is the Esc key.
func inPieces(keys string) io.Reader {
	var pieces []io.Reader
	for _, piece := range regexp.MustCompile(`(?s)\x1b?.`).FindAllString(keys, -1) {
		pieces = append(pieces, strings.NewReader(piece))
	}
	return io.MultiReader(pieces...)
}
