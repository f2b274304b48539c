package screen

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// typed is the patch for text at the cursor.
func typed(s *Screen, text string) Patch {
	cursor := s.View().Cursor()
	var cells []Placed
	for _, char := range text {
		cells = append(cells, Placed{cursor.X, cursor.Y, Cell{Char: char}})
		cursor.X += Width(char)
	}
	return Patch{cells, &cursor}
}

func randomPatch(random *rand.Rand, s *Screen) (p Patch) {
	near := func() (x, y int) { return random.IntN(s.grid.Columns), s.grid.y + random.IntN(5)/2 - random.IntN(2) }
	for range random.IntN(4) {
		x, y := near()
		p.Cells = append(p.Cells, Placed{x, y, Cell{Char: []rune("gq 語")[random.IntN(4)], Style: Style{}.WithInverse(random.IntN(2) == 0)}})
	}
	if x, y := near(); random.IntN(4) > 0 {
		p.Cursor = &Cursor{x, y, random.IntN(2) == 0}
	}
	return p
}

// wholeState is state with what only a terminal that has had the same output can have.
func wholeState(s *Screen) string {
	var wrapped []bool
	for _, r := range s.grid.rows {
		wrapped = append(wrapped, r.wrapped)
	}
	return fmt.Sprint(state(s), wrapped, string(s.grid.history.text))
}

func TestAPatchShowsAndLeavesNoTrace(t *testing.T) {
	random, size, drawn := rand.New(rand.NewPCG(30, 1)), Size{12, 6}, 0
	for range 10000 {
		output, more := "\x1b[H\x1b[2J"+randomOutput(random, 30), []string{"", "\x1b[2b", "\u0301", "x"}[random.IntN(4)]
		model, shown := fed(size, output), fed(size, output)
		p := randomPatch(random, model)
		overlay := model.Patched(p)
		if overlay == nil {
			continue
		}
		drawn++
		shown.Feed(overlay.Show)
		if n := len(p.Cells); n > 0 && shown.View().Cell(p.Cells[n-1].X, p.Cells[n-1].Y) != p.Cells[n-1].Cell || p.Cursor != nil && shown.View().Cursor() != *p.Cursor {
			t.Fatalf("%q: %+v shows as %s", output, p, picture(shown))
		}
		shown.Feed(overlay.Erase(size))
		if last := model.grid.lastChar; last == 0 || last == '\u0301' {
			more = "x" // only a letter is repeated, or gets an accent
		}
		for _, s := range []*Screen{model, shown} {
			s.Feed([]byte(more + "\x1b[?25l")) // the order in which the modes were set does not count
			s.Feed([]byte(visibility(true)))
		}
		if wholeState(shown) != wholeState(model) {
			t.Fatalf("%q, %+v, %q:\n got %s\nwant %s", output, p, more, wholeState(shown), wholeState(model))
		}
	}
	if drawn < 4000 {
		t.Errorf("only %d patches were drawn", drawn)
	}
}

func TestErasingAPatchBringsBackTheCursorsVisibility(t *testing.T) {
	for _, visible := range []bool{false, true} {
		for _, size := range []Size{{12, 6}, {9, 6}} {
			s := fed(Size{12, 6}, visibility(visible))
			overlay := s.Patched(Patch{Cursor: &Cursor{Visible: !visible}})
			if s.Feed(append(overlay.Show, overlay.Erase(size)...)); s.View().Cursor().Visible != visible {
				t.Errorf("at %v the cursor is not %q", size, visibility(visible))
			}
		}
	}
}

// The terminal has older text above the program's start, and may end right below it.
func TestAPatchTouchesOnlyWhatTheModelKnows(t *testing.T) {
	pieces := []string{
		"text", "a longer piece of text", "\r\n", "\r\n", "\r", "\x1b[A", "\x1b[B", "\x1b[2A", "\x1b[K", "\x1b[J", "\x1b[2J", "\x1b[H", "\x1b[3;2H",
		"\x1b7\r\n\x1b8", "\x1bM", "\x1b[?1049hfull\x1b[?1049l",
	}
	random, size, drawn := rand.New(rand.NewPCG(30, 2)), Size{12, 6}, 0
	for range 20000 {
		var output string
		for range random.IntN(10) {
			output += pieces[random.IntN(len(pieces))]
		}
		before := strings.Repeat("older text\r\n", random.IntN(8))
		model, shown := fed(size, output), fed(size, before+output)
		if overlay := model.Patched(randomPatch(random, model)); overlay != nil {
			drawn++
			want := picture(shown)
			if shown.Feed(append(overlay.Show, overlay.Erase(size)...)); picture(shown) != want {
				t.Fatalf("%q, %q:\n got %s\nwant %s", before, output, picture(shown), want)
			}
		}
	}
	if drawn < 3000 {
		t.Errorf("only %d patches were drawn", drawn)
	}
}

func TestWhereAPatchIsDrawn(t *testing.T) {
	for output, want := range map[string]bool{
		"$ ": true, "motd\r\n$ ": true, "\x1b[H\x1b[2J$ ": true, "\x1b[2J\x1b[H$ ": true, "\x1b[?1049h\x1b[3H": true, "\x1bc\x1b[3H": true,
		"\n\n\n\x1b[2H": true, "\x1b[3H\x1b[K$ ": true, "❤️ $ ": true, "e\u0301\r": true,
		"\x1b[3H$ ": false, "\x1b[A$ ": false, "\x1b[B$ ": false, "$ \x1b[": false, "\x1b[?2026h$ ": false,
		"❤️\r": false, "🇸🇪\r": false, "a full row..": false, "\x1b[?1049h\x1b[?69h\x1b[2;9s": false,
		// Terminals disagree on where a line ends once the end of a wrapped row is erased, until the next row is erased or wrapped into.
		"a line that wraps\x1b[A\x1b[K": false, "a line that wraps\x1b[A\x1b[K\r\n$ ": false,
		"a line that wraps\x1b[A\x1b[K\r\n\x1b[K$ ": true, "a line that wraps\x1b[A\x1b[Kand wraps": true,
	} {
		if s := fed(Size{12, 4}, output); (s.Patched(typed(s, "x")) != nil) != want {
			t.Errorf("%q: drawn is not %t", output, want)
		}
	}
	for name, lose := range map[string]func(*Screen){"another writer": (*Screen).Forget, "a resize": func(s *Screen) { s.Resize(Size{20, 4}) }} {
		for output, want := range map[string]bool{"": false, "\r\x1b[K$ ": true, "\r\n$ ": true} {
			s := fed(Size{12, 4}, "$ ")
			lose(s)
			if s.Feed([]byte(output)); (s.Patched(typed(s, "x")) != nil) != want {
				t.Errorf("%q after %s: drawn is not %t", output, name, want)
			}
		}
	}
	if s := fed(Size{12, 4}, "$ "); s.Patched(typed(s, "\x1b")) != nil || s.Patched(typed(s, "")) != nil {
		t.Error("a control character or no change is drawn")
	}
}

func TestAPatchLeavesNoTraceAfterAResize(t *testing.T) {
	random, from := rand.New(rand.NewPCG(30, 3)), Size{12, 40}
	for range 5000 {
		output := []string{"", "\x1b[?1049h"}[random.IntN(2)] + "above\r\n"
		for range random.IntN(6) {
			output += []string{"text", "漢字", "\x1b[1mbold\x1b[m", "\r\nbelow\x1b[A", "x\b"}[random.IntN(5)]
		}
		model, shown, size := fed(from, output), fed(from, output), Size{4 + random.IntN(20), 30 + random.IntN(20)}
		overlay := model.Patched(typed(model, []string{"g", "guess", "a 語"}[random.IntN(3)]))
		if overlay == nil {
			continue
		}
		shown.Feed(overlay.Show)
		shown.Resize(size)
		model.Resize(size)
		if shown.Feed(overlay.Erase(size)); picture(shown) != picture(model) {
			t.Fatalf("%q at %v:\n got %s\nwant %s", output, size, picture(shown), picture(model))
		}
	}
}

// xterm keeps its rows at a resize, and tmux 3.6 wraps a line with a wide character a column early.
func TestAPatchInOneRowGoesHoweverTheTerminalReflows(t *testing.T) {
	const output = "$ a line that wraps"
	model, shown := fed(Size{12, 4}, output), fed(Size{12, 4}, output)
	overlay := model.Patched(typed(model, "gs"))
	if shown.Feed(append(overlay.Show, overlay.Erase(Size{16, 4})...)); picture(shown) != picture(model) {
		t.Errorf("got %s, want %s", picture(shown), picture(model))
	}
}
