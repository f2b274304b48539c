package terminal

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// stringLog is a Handler that notes the control strings.
type stringLog struct {
	textOnly
	found []string
}

func (l *stringLog) String(kind StringKind, text []byte) {
	l.found = append(l.found, string(kind)+string(text))
}

// scan returns the strings in some output, and what undoes its modes.
func scan(writes ...string) (found []string, undo string) {
	var log stringLog
	s := Scanner{Handler: &log}
	for _, write := range writes {
		s.Scan([]byte(write))
	}
	return log.found, string(s.Reset())
}

var outputSamples = []struct {
	name, output, undo string
	strings            []string
}{
	{"plain text", "hello \x1b[31mred", "", nil},
	{"tidy program", "\x1b[?1049h\x1b[?25l\x1b[>1u\x1b[<u\x1b[?25h\x1b[?1049l", "", nil},
	{"no alternate screen", "\x1b[?25l\x1b[?2004h", "\x1b[?2004l\x1b[?25h", nil},
	{"several at once", "\x1b[?1049h\x1b[?1000;1006h\x1b[1m", "\x1b[m\x1b[?1006l\x1b[?1000l\x1b[?1049l", nil},
	{"keyboard on each screen", "\x1b[>1u\x1b[?1049h\x1b[>1u\x1b[>3u", "\x1b[<2u\x1b[?1049l\x1b[<1u", nil},
	{"other keys", "\x1b[>4;2m", "\x1b[>4m", nil},
	{"other keys off again", "\x1b[>4;2m\x1b[>4m", "", nil},
	{"region, cursor and keypad", "\x1b[?1h\x1b=\x1b[2;9r\x1b[5 q", "\x1b7\x1b[r\x1b8\x1b[0 q\x1b>\x1b[?1l", nil},
	{"cut in a sequence", "\x1b[?1004h\x1b[3", "\x18\x1b[?1004l", nil},
	{"cut in a string", "\x1b]0;tit", "\x18", nil},
	{"full reset", "\x1b[?1049h\x1bc", "", nil},
	{"soft reset", "\x1b[?1;5h\x1b[?7;25l\x1b=\x1b[!p", "\x1b[?5l", nil},
	{"an open link", "\x1b]8;id=1;http://a\a", EndLink, []string{"]8;id=1;http://a"}},
	{"a closed link", "\x1b]8;;http://a\a\x1b]8;;\a", "", []string{"]8;;http://a", "]8;;"}},
	{"colours", "\x1b]11;red\a\x1b]4;1;blue\a", "\x1b]111\a\x1b]104;1\a", []string{"]11;red", "]4;1;blue"}},
	{"a character set", "\x1b(=", "", nil},
	{"a line feed in a sequence", "\x1b[?20\n04h", "\x1b[?2004l", nil},
	{"0x9C in a title", "\x1b]0;✳ a;b\a", "", []string{"]0;✳ a;b"}},
	{"each kind of string", "\x1b]7501;state=idle\x1b\\\x1bPa\ab\x1b\\\x1b_Gi=31\x1b\\", "", []string{"]7501;state=idle", "Pa\ab", "_Gi=31"}},
	{"strings cut short", "\x1b]0;a\x18\x1b]0;b\x1b[?25l", "\x1b[?25h", nil},
	{"a string too long", "\x1b]52;" + strings.Repeat("x", maxString) + "\a\x1b]2;t\a", "", []string{"]2;t"}},
}

func TestScanner(t *testing.T) {
	for _, c := range outputSamples {
		if found, undo := scan(c.output); undo != c.undo || !slices.Equal(found, c.strings) {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, undo, found, c.undo, c.strings)
		}
	}
}

// checkOutput holds the Scanner to its promises, for one output and one way to split it.
func checkOutput(t *testing.T, output string, random *rand.Rand) {
	t.Helper()
	wantFound, wantUndo := scan(output)
	if found, undo := scan(split(random, output)...); undo != wantUndo || !slices.Equal(found, wantFound) {
		t.Fatalf("%q: got %q and %q when split, want %q and %q", output, undo, found, wantUndo, wantFound)
	}
	if _, left := scan(output, wantUndo); left != "" {
		t.Fatalf("%q: %q leaves %q to undo", output, wantUndo, left)
	}
}

func TestAnySplitScansTheSame(t *testing.T) {
	var samples []string
	for _, c := range outputSamples {
		samples = append(samples, c.output)
	}
	random := rand.New(rand.NewPCG(11, 3))
	for range 3000 {
		checkOutput(t, jumble(random, samples), random)
	}
}

func FuzzScanner(f *testing.F) {
	for _, c := range outputSamples {
		f.Add(c.output[:min(len(c.output), 100)], uint64(1))
	}
	f.Fuzz(func(t *testing.T, output string, seed uint64) { checkOutput(t, output, rand.New(rand.NewPCG(seed, 0))) })
}

func TestEndlessOutputTakesNoMoreMemory(t *testing.T) {
	digits := []byte(strings.Repeat("1", 1000))
	for _, opening := range []string{"", "\x1b[", "\x1b]", "\x1bP"} {
		var s Scanner
		s.Scan([]byte(opening))
		for range 1000 {
			s.Scan(digits)
		}
		if held := cap(s.parser.held); held > 2*maxString {
			t.Errorf("after %q, %d bytes are held", opening, held)
		}
	}
}

func TestScanningAllocatesNothing(t *testing.T) {
	var s Scanner
	frame := []byte("\x1b[?2026h\x1b]0;title\a\x1b[2;1H\x1b[38;5;2mtext\x1b[m\r\n\x1b[?2026l")
	if n := testing.AllocsPerRun(100, func() { s.Scan(frame) }); n > 0 {
		t.Errorf("%v allocations for each frame", n)
	}
}

func TestUnfinished(t *testing.T) {
	for whole, rest := range map[string]string{
		"text ✳": "", "a": "\xe2\x9c", "b\xe2": "\xf0", "\x1b[m": "\x1b", "c": "\x1b[38;5", "d": "\x1b]0;✳\x1b",
		"\x1b]0;cut": "\x1b[3", "e": "\x1b(", "\x1b]0;t\x1b\\": "", "\x1b[3\x18": "", "\xff": "",
	} {
		var s Scanner
		for _, c := range []byte(whole + rest) {
			s.Scan([]byte{c})
		}
		if start, end := s.Unfinished(); start != int64(len(whole)) || end != int64(len(whole+rest)) {
			t.Errorf("%q: unfinished from %d to %d, want %q", whole+rest, start, end, rest)
		}
	}
}

func TestReplay(t *testing.T) {
	for output, want := range map[string]string{
		"plain\a\x1b[6n\x1b]52;c;eA==\a\x1b]9;done\a\x1b]7501;?\a\x1b[?2026h":                "",
		"\x1b[>1u\x1b[?1049h\x1b[>5u\x1b[=2;2u\x1b[?25l\x1b[>4;2m\x1b[5 q\x1b=":              "\x1b[>1u\x1b[?1049h\x1b[?25l\x1b[>7u\x1b[>4;2m\x1b[5 q\x1b=",
		"\x1b]0;old\a\x1b]2;✳ a;b\x1b\\\x1b]9;4;3\a":                                         "\x1b]2;✳ a;b\a\x1b]9;4;3\a",
		"\x1b]7501;state=working\a\x1b]7501;id=a:state=idle\a\x1b]7501;state=blocked\a":      "\x1b]7501;id=a:state=idle\a\x1b]7501;state=blocked\a",
		"\x1b]7501;id=a:state=idle\a\x1b]7501;id=b:state=done\a\x1b]7501;state=clear:id=a\a": "\x1b]7501;id=b:state=done\a",
		"\x1b]7501;id=a:state=idle\a\x1b]7501;state=clear\a\x1b]9;4;3\a\x1b]9;4;0;\a":        "",
	} {
		var s Scanner
		s.Scan([]byte(output))
		if string(s.Replay()) != want {
			t.Errorf("%q: got %q, want %q", output, s.Replay(), want)
		}
	}
}

func TestColors(t *testing.T) {
	osc := func(texts string) (output string) {
		for text := range strings.FieldsSeq(texts) {
			output += "\x1b]" + text + "\a"
		}
		return strings.ReplaceAll(output, "\x1b]RIS\a", "\x1bc")
	}
	for _, c := range []struct{ output, replay, undo string }{
		{"10;red 11;#000 12;rgb:1/2/3 10;blue", "11;#000 12;rgb:1/2/3 10;blue", "111 112 110"},
		{"10;red;?;blue 19;a;b", "10;red 12;blue 19;a", "110 112 119"},
		{"4;0;red;2;?;255;blue;256;green;x;green;3", "4;0;red 4;255;blue", "104;0 104;255"},
		{"10;? 11;? 4;1;? 11; 12 11;" + strings.Repeat("x", 100), "", ""},
		{"10;red 11;red 110 111;", "", ""},
		{"4;0;a;1;b;2;c 104;0;2", "4;1;b", "104;1"},
		{"4;0;a;1;b 11;c 104", "11;c", "111"},
		{"4;0;a 11;c RIS", "11;c", "111"},
	} {
		s := scanBytes(osc(c.output))
		if replay, undo := string(s.Replay()), string(s.Reset()); replay != osc(c.replay) || undo != osc(c.undo) {
			t.Errorf("%s: got %q and %q, want %s and %s", c.output, replay, undo, c.replay, c.undo)
		}
	}
}

func TestClearStatus(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b]0;title\a\x1b]7501;?\a":           "",
		"\x1b]7501;state=working\a\x1b]9;4;3\a": "\x1b]7501;state=clear\a\x1b]9;4;0\a",
		"\x1b]9;4;3\a\x1b]9;4;0\a":              "",
		"\x1b]7501;state=working\a\x1b]133;A\a": "",
	} {
		var s Scanner
		s.Scan([]byte(output))
		if string(s.ClearStatus()) != want {
			t.Errorf("%q: got %q, want %q", output, s.ClearStatus(), want)
		}
	}
}

func TestText(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31mno\x1b(B\x1b[m such\tfile\r\n": "no such\tfile\n",
		"\x1b]0;my title\ahello ✳":                "hello ✳",
		"\x1b7a\x1b8\bb\u009b":                    "a?b?",
	} {
		if got := Text(output); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func BenchmarkScanner(b *testing.B) {
	for name, line := range map[string]string{"plain": "%\r\n", "coloured": "\x1b[38;5;2m%\x1b[m\r\n"} {
		output := []byte(strings.Repeat(strings.Replace(line, "%", strings.Repeat("x", 80), 1), 400))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			var s Scanner
			for b.Loop() {
				s.Scan(output)
			}
		})
	}
}
