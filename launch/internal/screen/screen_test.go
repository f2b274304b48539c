package screen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"aid/sshhop/terminal"
)

func fed(size Size, output string) *Screen {
	s := New(size, 100)
	s.Feed([]byte(output))
	return s
}

// picture is the rows' text, with | after each, and the cursor.
func picture(s *Screen) string {
	var text string
	for _, r := range s.grid.rows {
		text += terminal.Text(string(s.grid.links.appendCells(nil, r.shown()))) + "|"
	}
	return fmt.Sprintf("%s %d,%d", text, s.grid.x, s.grid.y)
}

// state is all that decides what s shows, now and after more output.
func state(s *Screen) string {
	g := s.grid
	var rows []string
	for _, r := range slices.Concat(g.main, g.rows) {
		r.wrapped = false
		rows = append(rows, strings.TrimRight(string(g.links.appendCells(nil, r.shown())), " "))
	}
	_, textModes := g.textModes()
	g.pen.link = 0 // its number is the Screen's own, and textModes has its target
	for _, saved := range []*cursor{&g.saved, &g.mainSaved} {
		saved.x, saved.y = min(saved.x, g.Columns-1), min(saved.y, g.Rows-1)
	}
	return fmt.Sprintf("%q %+v saved %+v %+v region %d-%d %q %v tabs %q %q",
		rows, g.cursor, g.saved, g.mainSaved, g.top, g.bottom, textModes, g.noWrap, g.tabs.appendSet(nil, g.Columns), s.scanner.Replay())
}

func TestFeed(t *testing.T) {
	for output, want := range map[string]string{
		"ab\r\ncd":                              "ab|cd|| 2,1",
		"abcdefg":                               "abcde|fg|| 2,1",
		"abcde\rX":                              "Xbcde||| 1,0",
		"abcd漢e":                                "abcd|漢e|| 3,1",
		"漢字\x1b[2GX":                            " X字||| 2,0",
		"e\u0301x":                              "e\u0301x||| 2,0",
		"1\r\n2\r\n3\r\n4":                      "2|3|4| 1,2",
		"1\r\n2\r\n3\x1b[2;3r\x1b[3H\nX":        "1|3|X| 1,2",
		"1\r\n2\x1b[H\x1bMX":                    "X|1|2| 1,0",
		"abcde\x1b[2G\x1b[2P":                   "ade||| 1,0",
		"abcde\x1b[2G\x1b[2@":                   "a  bc||| 1,0",
		"abcde\x1b[3G\x1b[1K":                   "   de||| 2,0",
		"a\r\nb\r\nc\x1b[2H\x1b[M":              "a|c|| 0,1",
		"a\r\nb\r\nc\x1b[2H\x1b[J":              "a||| 0,1",
		"ab\x1b[?1049h\x1b[Hx\x1b[?1049lc":      "abc||| 3,0",
		"\x1b(0lqk\x1b(Bq":                      "┌─┐q||| 4,0",
		"x\x1b[2b\x1b7\x1b[3H\x1b8y":            "xxxy||| 4,0",
		"\x1b[?7labcdefg":                       "abcdg||| 4,0",
		"\x1b]0;✳ a\a\x1b_Gi=31\x1b\\\x1b[>1ua": "a||| 1,0",
		"\x1b[99;99r\x1b[99999999999;9Ha":       "||    a| 5,2",
	} {
		if got := picture(fed(Size{5, 3}, output)); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestStyles(t *testing.T) {
	for params, want := range map[string]string{
		"1;31;104": "0;1;31;104", "1;2;22;3": "0;3", "38;5;200;4": "0;4;38;5;200", "48;2;1;2;3;1": "0;1;48;2;1;2;3",
		"38:2::1:2:3;4:3;58:5:9": "0;4:3;38;2;1;2;3;58;5;9", "7;31;39;27": "0", "31;": "0", "53;55": "0", "53": "0;53",
		"38:2:0:255:0:255": "0;38;2;255;0;255", "38:2:255:0:255": "0;38;2;255;0;255", "48:2:1:2:3:4:0:0": "0;48;2;2;3;4", "58:2::1::3": "0;58;2;1;0;3",
		"31;38;5": "0;31", "31;38": "0;31", "31;38;5;256;1": "0;1;31", "31;38;2;1;2;300;1": "0;1;31", "31;38:2:1:2": "0;31", "31;38:1": "0;31",
		"38;5;1;": "0", "21": "0;4:2", "4:5;4:9": "0;4:5", "4;4:0": "0", "6;26": "0;6", "1:2;0:1;3": "0;3",
	} {
		var s style
		s.apply([]byte(params))
		if string(s.appendSGR(nil)) != "\x1b["+want+"m" {
			t.Errorf("%s: got %q, want %s", params, s.appendSGR(nil), want)
		}
	}
}

func TestResize(t *testing.T) {
	for _, c := range []struct {
		output string
		size   Size
		want   string
	}{
		{"abcdefg\r\nh", Size{10, 3}, "abcdefg|h|| 1,1"},
		{"abcdefg\r\nh", Size{3, 3}, "def|g|h| 1,2"},
		{"abcd漢e", Size{7, 2}, "abcd漢e|| 7,0"},
		{"ab漢", Size{3, 2}, "ab|漢| 2,1"},
		{"a\r\nb\r\nc\x1b[H", Size{5, 2}, "a|b| 0,0"},
		{"\x1b[?1049habcde\r\nf", Size{3, 4}, "abc|f||| 1,1"},
	} {
		s := fed(Size{5, 3}, c.output)
		s.Resize(c.size)
		if picture(s) != c.want {
			t.Errorf("%q at %v: got %q, want %q", c.output, c.size, picture(s), c.want)
		}
	}
}

func TestLines(t *testing.T) {
	s := fed(Size{5, 3}, "old\r\n\x1b[31mlong line\x1b[m\r\nnew\r\n")
	if got, want := string(s.Lines(2)), "\x1b[0;31mlong \x1b[m\x1b[0;31mline\x1b[m\r\nnew\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := string(fed(Size{5, 3}, "one long\x1b[1;4H\x1b[K").Lines(5)), "one\r\nong\r\n"; got != want {
		t.Errorf("after the end of a wrapped row is erased: got %q, want %q", got, want)
	}
	if got, want := string(fed(Size{5, 1}, "one long\x1b[?1049h\rtop").Lines(5)), "one l\r\ntop\r\n"; got != want {
		t.Errorf("on the alternate screen: got %q, want %q", got, want)
	}
}

func TestALineCountsOnceHoweverItWraps(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 4))
	for range 200 {
		var lines []string
		for i := range 1 + random.IntN(150) {
			lines = append(lines, fmt.Sprint(i, strings.Repeat("x", random.IntN(1<<random.IntN(10))), "\r\n"))
		}
		size, n := Size{2 + random.IntN(20), 1 + random.IntN(10)}, 1+random.IntN(100)
		if got, want := string(fed(size, strings.Join(lines, "")).Lines(n)), strings.Join(lines[max(len(lines)-n, 0):], ""); got != want {
			t.Fatalf("%d lines at %v:\n got %q\nwant %q", n, size, got, want)
		}
	}
}

func TestALineWithoutEndKeepsItsLatestPart(t *testing.T) {
	got := fed(Size{80, 24}, strings.Repeat("x", 2*maxHistoryBytes)+"end").Lines(1)
	if len(got) < maxHistoryBytes/2 || len(got) > maxHistoryBytes+maxPiece || !strings.HasSuffix(string(got), "xend\r\n") {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestAFloodLeavesTwoThousandLongLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, line := Follow(New(Size{80, 24}, 10_000)), strings.Repeat("x", 200)+"\r\n"
		_, _ = f.Write([]byte(strings.Repeat("\n", 24) + "\x1b[m")) // skimming starts on the last row
		_, _ = f.Write([]byte(strings.Repeat(line, 6000)))
		f.With(func(s *Screen) {
			if got := strings.Count(string(s.Lines(2000)), line); got != 2000 {
				t.Errorf("got %d lines", got)
			}
		})
	})
}

func TestLeavingBringsBackTheUsualTabStops(t *testing.T) {
	const output = "\x1b[3g\x1b[4G\x1bH\r"
	size := Size{20, 3}
	if got, want := picture(fed(size, output+string(fed(size, output).Leave(false))+"a\tb\tc")), "a       b       c||| 17,0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLeave(t *testing.T) {
	const output = "\x1b]7501;state=working\a\x1b[?2004ha\r\nb\x1b[A"
	for ended, want := range map[bool]string{true: "\x1b[?2004l", false: "\x1b[?2004l\x1b]7501;state=clear\a\x1b[m\r\n\n"} {
		if got := string(fed(Size{5, 3}, output).Leave(ended)); got != want {
			t.Errorf("ended %v: got %q, want %q", ended, got, want)
		}
	}
}

func TestOnlyQueriesThatEveryTerminalAnswersAreAnswered(t *testing.T) {
	s, got := New(Size{80, 24}, 0), ""
	s.OnQuery = func(answer string, start, end int64) { got += fmt.Sprintf("%q@%d-%d ", answer, start, end) }
	s.Feed([]byte("ab\x1b[6n\x1b[c\x1b]7501;?\x1b\\\x1b[?u\x1b[>c\x1b]11;?\a\x1b[?2026$p\x1b[>0q"))
	if want := `"\x1b[1;3R"@2-6 "\x1b[?1;2c"@6-9 `; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// randomOutput is n pieces of what programs print.
func randomOutput(random *rand.Rand, n int) string {
	pieces := []string{
		"text", "a longer piece of text", " ", "漢字", "e\u0301", "✳", "\r\n", "\r\n", "\n", "\r", "\b", "\t", "\x1b7", "\x1b8", "\x1bM",
		"\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[#D", "\x1b[#G", "\x1b[#;#H", "\x1b[#@", "\x1b[#P", "\x1b[#X", "\x1b[#L", "\x1b[#M",
		"\x1b[#S", "\x1b[#T", "\x1b[K", "\x1b[1K", "\x1b[J", "\x1b[#;#r", "\x1b[r", "\x1b[m", "\x1b[1;3#m", "\x1b[4#m", "\x1b[38;2;#;#;#m",
		"\x1b[?1049h", "\x1b[?1049l", "\x1b[?25l", "\x1b[?2004h", "\x1b[>#u", "\x1b[<u", "\x1b]0;title #\a", "\x1b(0", "\x1b(B", "\x1b[4h", "\x1b[4l",
		"\x1bH", "\x1b[#g", "\x1b[#Z", "\x1b]8;;http://#\a", "\x1b]8;id=#;http://x\x1b\\", "\x1b]8;;\a", "\x1b]1#;red\a", "\x1b]4;#;blue\a",
		"\x1b[?47h", "\x1b[?47l", "\x1b[?6h", "\x1b[?6l", "\x1b[!p", "\x1b[?69h\x1b[#;#s\x1b[#S\x1b[#;#H\x1b[#P\x1b[#@\x1b[L\x1b[s",
	}
	var out strings.Builder
	for range n {
		for _, c := range []byte(pieces[random.IntN(len(pieces))]) {
			if c == '#' {
				c = byte('0' + random.IntN(8))
			}
			out.WriteByte(c)
		}
	}
	return out.String()
}

func TestDrawGivesAnotherTerminalTheSameState(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	for range 5000 {
		output := randomOutput(random, 30)
		s, size := fed(Size{12, 6}, output), Size{12, 6}
		if random.IntN(2) == 0 {
			size = Size{2 + random.IntN(20), 1 + random.IntN(10)}
			s.Resize(size)
		}
		if s.grid.x == size.Columns && len(s.grid.rows[s.grid.y].cells) < size.Columns {
			continue // no sequence puts the cursor beyond a blank
		}
		other := fed(size, "$ dl attach\r\n"+string(s.Draw()))
		if state(other) != state(s) {
			t.Fatalf("%q at %v:\n got %s\nwant %s", output, size, state(other), state(s))
		}
	}
}

func TestANoticeLeavesNoTrace(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 2))
	for range 5000 {
		output := randomOutput(random, 30)
		s := fed(Size{12, 6}, output)
		if s.grid.x == 12 && len(s.grid.rows[s.grid.y].cells) < 12 {
			continue
		}
		before := state(s) + string(s.grid.history.text)
		overlay := s.Notice("offline for a while"[:7+random.IntN(10)])
		s.Feed(overlay.Show)
		if !strings.Contains(picture(s), "offline") {
			t.Fatalf("%q: the overlay does not show in %s", output, picture(s))
		}
		s.Feed(overlay.Erase(s.grid.Size))
		if state(s)+string(s.grid.history.text) != before {
			t.Fatalf("%q:\n got %s\nwant %s", output, state(s), before)
		}
	}
}

func FuzzScreen(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(randomOutput(rand.New(rand.NewPCG(seed, 0)), 40), uint8(seed), uint8(seed/2))
	}
	f.Fuzz(func(t *testing.T, output string, columns, rows uint8) {
		s := fed(Size{12, 6}, output)
		s.Notice("offline")
		s.Lines(8)
		s.Resize(Size{int(columns), int(rows)})
		s.Feed([]byte(output))
		for _, r := range s.grid.rows {
			if len(r.cells) > s.grid.Columns {
				t.Fatalf("a row has %d cells, in %d columns", len(r.cells), s.grid.Columns)
			}
		}
		if drawn := string(s.Draw()); strings.Contains(drawn, "\x1b[6n") || strings.Contains(drawn, "\x1b]52") {
			t.Fatalf("an old query or clipboard write is drawn again: %q", drawn)
		}
		s.Notice("offline").Erase(Size{int(rows), int(columns)})
		s.Leave(false)
	})
}

func TestAFloodKeepsTheModesTheHeaderAndTheLastLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, written := Follow(New(Size{20, 3}, 10)), 0
		write := func(text string) {
			written += len(text)
			_, _ = f.Write([]byte(text))
		}
		write("header\x1b[2;3r\x1b[3H")
		write("\x1b[?2004h")
		for i := range 500_000 {
			write(fmt.Sprintf("\r\nline %d", i))
		}
		f.With(func(s *Screen) {
			if got := picture(s) + string(s.scanner.Replay()); got != "header|line 499998|line 499999| 11,2\x1b[?2004h" || s.Offset() != int64(written) {
				t.Errorf("got %q at offset %d of %d", got, s.Offset(), written)
			}
		})
	})
}

func TestAFaultInTheModelCostsOnlyThePicture(t *testing.T) {
	s := New(Size{10, 2}, 0)
	s.grid.rows = nil
	f := Follow(s)
	_, _ = f.Write([]byte("lost\x1b[?2004h"))
	f.With(func(*Screen) {})
	_, _ = f.Write([]byte("kept"))
	f.With(func(s *Screen) {
		if got := picture(s) + string(s.scanner.Replay()); got != "kept|| 4,0\x1b[?2004h" || s.Offset() != 16 {
			t.Errorf("got %q at offset %d", got, s.Offset())
		}
	})
}

func BenchmarkFeed(b *testing.B) {
	output := []byte(strings.Repeat("\x1b[38;5;2m"+strings.Repeat("x", 80)+"\x1b[m\r\n", 400))
	s := New(Size{200, 50}, 10_000)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		s.Feed(output)
	}
}

func BenchmarkFlood(b *testing.B) {
	output := []byte(strings.Repeat(strings.Repeat("x", 80)+"\r\n", 400))
	f := Follow(New(Size{200, 50}, 10_000))
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		_, _ = f.Write(output)
	}
}
