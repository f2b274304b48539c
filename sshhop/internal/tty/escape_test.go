package tty

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"aid/sshhop/terminal"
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
				if relay(&got, from, Exits{Escape: '~'}, func(how error) { left = errors.Is(how, ErrEscaped) }); got.String() != c.want || left != c.leave {
					t.Errorf("%q: got %q and %v, want %q and %v", c.keys, got.String(), left, c.want, c.leave)
				}
			}
		})
	}
}

func TestDetachKey(t *testing.T) {
	for keys, want := range map[string]string{
		"a\x1cb":                 "a, detached",
		"a\x1b[92;5ub":           "a, detached",
		"a\x1b[92;69:1u":         "a, detached", // with Caps Lock on
		"a\x1b[27;5;92~":         "a, detached",
		"\x1b[92;5:3u":           "\x1b[92;5:3u", // only its release
		"\x1b[200~\x1c\x1b[201~": "\x1b[200~\x1c\x1b[201~",
		"\\\x00":                 "\\\x00",
	} {
		synctest.Test(t, func(t *testing.T) {
			for _, from := range []io.Reader{strings.NewReader(keys), inPieces(keys)} {
				var got strings.Builder
				relay(&got, from, Exits{Escape: '~', Detach: 0x1c}, func(how error) {
					if errors.Is(how, ErrDetached) {
						got.WriteString(", detached")
					}
				})
				if got.String() != want {
					t.Errorf("%q: got %q, want %q", keys, got.String(), want)
				}
			}
		})
	}
}

func relay(to io.Writer, from io.Reader, exits Exits, leave func(how error)) {
	decoder := terminal.NewDecoder(WatchExits(terminal.RawWriter{To: to}.WriteEvents, exits, leave))
	_, _ = io.Copy(decoder, from)
	decoder.Flush()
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
