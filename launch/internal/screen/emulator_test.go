package screen

import (
	"strings"
	"testing"
)

// unlikeTmux is output to which xterm and tmux do different things, with what xterm shows
// on 10 columns and 3 rows. Each ends by printing @, which shows where the cursor is.
var unlikeTmux = map[string]string{
	// While a wrap is pending, the cursor is on the last column.
	"0123456789\b@":               "01234567@9",
	"0123456789\x1b[2D@":          "0123456@89",
	"0123456789\n@":               "0123456789\n         @",
	"\n0123456789\x1bM@":          "         @\n0123456789",
	"0123456789\x1b[2d@":          "0123456789\n         @",
	"0123456789\x1b[X@":           "012345678@",
	"0123456789\x1b[P@":           "012345678@",
	"0123456789\x1b[@@":           "012345678@",
	"0123456789\x1b7\x1b[H\x1b8@": "0123456789\n@",

	"ab\x1b[L@":                                  "@\nab",
	"ab\r\ncd\x1b[A\x1b[M@":                      "@d",
	"\x1b[2;0r\x1b[?6h@":                         "\n@",
	"\x1b[2;3rab\x1b[L@":                         "ab@",
	"\x1b[?6h\x1b[2;3r@":                         "\n@",
	"\x1b[1;2r\x1b[2e\x1b[3a@":                   "\n\n   @",
	"\x1b[3g  \x1bH  \x1bH\r\x1b[2I@":            "    @",
	"x\x1b[11b@":                                 "xxxxxxxxxx\nxx@",
	"abc\b\b\x1b[?K@":                            "a@",
	"a\r\nb\x1b[?2J@":                            "\n @",
	"a\x1b[^@":                                   " @\na",
	"ab\x1b[?3l@":                                "ab@",
	"0123456789a\r\b@":                           "0123456789\n@",
	"a\x1b[?1048h\nb\x1b[?1048l@":                "a@\n b",
	"a\x1b[?1049hb\x1b[?1049h@":                  "  @",
	"a\x1b7\x1b[?47h\n\x1b7\x1b[?47l\x1b8@":      "a@",
	"\x1b[?7l\x1b[4h\x1b[2;3r\x1b[!p0123456789@": "0123456789\n@",

	// Left and right margins.
	"abcd\r\nefgh\x1b[?69h\x1b[2;3s\x1b[S\x1b[3H@":       "afgd\ne  h\n@",
	"abcd\r\nefgh\x1b[?69h\x1b[2;3s\x1b[1;3H\x1b[L@":     "a@ d\nebch\n fg",
	"abcd\x1b[?69h\x1b[2;3s\x1b[2G\x1b[P\x1b[3H@":        "ac d\n\n@",
	"abcd\x1b[?69h\x1b[2;3s\x1b[2G\x1b[@@":               "a@bd",
	"\n\nabcd\x1b[?69h\x1b[2;3s\x1b[3;3H\r\n@":           "\n bc\na@ d",
	"a\r\nefgh\r\x1b[Ke\x1b[?69h\x1b[2;3s\x1b[S\x1b[3H@": "a\ne\n@",
	"abcd\x1b[?69h\x1b[2;3s\x1b[?69l\x1b[T@":             "@\nabcd",
}

func TestWhereTmuxDiffersTheModelFollowsXterm(t *testing.T) {
	for output, want := range unlikeTmux {
		for cut := range len(output) + 1 {
			s := fed(Size{10, 3}, output[:cut])
			if got := fed(Size{10, 3}, string(s.Draw())+output[s.Offset():]).Text(); got != want {
				t.Errorf("%q, drawn again after %d bytes: got %q, want %q", output, cut, got, want)
				break
			}
		}
	}
}

// grep --color ends each match with this erase, and xterm then loses a character.
func TestErasingWhileAWrapIsPendingKeepsTheLastCharacter(t *testing.T) {
	if got := fed(Size{10, 3}, "0123456789\x1b[K\x1b[J@").Text(); got != "0123456789\n@" {
		t.Errorf("got %q", got)
	}
}

func TestTabStops(t *testing.T) {
	const everyThird = "\x1b[3g\x1b[4G\x1bH\x1b[7G\x1bH\x1b[10G\x1bH\r"
	for output, want := range map[string]string{
		"\ta\tb\tc":                             "........a.......b..c",
		everyThird + "\ta\tb\tc\td":             "...a..b..c.........d",
		everyThird + "\t\t\x1b[g\r\ta\tb":       "...a.....b",
		everyThird + "\x1b[1g\x1b[2g\ta":        "...a",
		everyThird + "\x1b[12G\x1b[2Za\x1b[9Zb": "b.....a",
		everyThird + "\x1b[?5W\ta":              "........a",
		everyThird + "\x1bc\ta":                 "........a",
	} {
		if got := strings.ReplaceAll(fed(Size{20, 3}, output).Text(), " ", "."); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
	s := fed(Size{20, 3}, everyThird)
	s.Resize(Size{30, 3})
	if s.Feed([]byte("\ta")); s.Text() != "   a" {
		t.Errorf("after a resize: got %q", s.Text())
	}
}
