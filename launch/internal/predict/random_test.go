package predict

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/screen"
)

// simulated is an editor that looks like pi. It wraps with a regular expression, and shares no code with lay.
type simulated struct {
	size  screen.Size
	text  string
	caret int
	// secret is set from Enter to the next Enter, while a dialog takes keys and shows none.
	secret bool
}

func (e *simulated) press(key string) {
	switch before, after := e.text[:e.caret], e.text[e.caret:]; {
	case key == "\r":
		e.text, e.caret, e.secret = "", 0, !e.secret
	case e.secret:
	case key == "\x7f" && before != "":
		e.text, e.caret = before[:e.caret-1]+after, e.caret-1
	case key == "\x1b[D" && before != "":
		e.caret--
	case key == "\x1b[C" && after != "":
		e.caret++
	case key == "\x15":
		e.text, e.caret = after, 0
	case len(key) == 1 && key != "\x7f":
		e.text, e.caret = before+key+after, e.caret+1
	}
}

func (e *simulated) frame(wordsThatFit *regexp.Regexp) string {
	line := strings.Repeat("─", e.size.Columns)
	if e.secret {
		return "\x1b[2J\x1b[H" + line + "\r\n\r\nKey\r\n> \x1b7\x1b[7m \x1b[m\r\nescape/ctrl+c cancel\r\n" + line + "\x1b8"
	}
	var rows []string
	rest := e.text
	for width := e.size.Columns - 1; len(rest) > width; {
		n := width
		if fit := wordsThatFit.FindString(rest); fit != "" {
			n = len(fit) - 1
		}
		rows, rest = append(rows, rest[:n]), rest[n:]
	}
	rows = append(rows, rest+" ")
	y, x := 0, e.caret
	for ; x >= len(rows[y]); y++ {
		x -= len(rows[y])
	}
	rows[y] = rows[y][:x] + "\x1b7\x1b[7m" + rows[y][x:x+1] + "\x1b[m" + rows[y][x+1:]
	return fmt.Sprintf("\x1b[2J\x1b[%dH%s\r\n%s\r\n%[2]s\r\nfooter\x1b8", e.size.Rows-len(rows)-2, line, strings.Join(rows, "\r\n"))
}

// A typist who never pauses types into a simulated editor, whose frames come late, merged and cut in two.
// With plain keys, each shows at once, and nothing shows that the editor does not draw. With control keys, dialogs
// and stalls too, no secret shows, guesses come back while typing goes on, and the last ones run out in time.
func TestAtRandom(t *testing.T) {
	seeds := uint64(24)
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { typeAtRandom(t, rand.New(rand.NewPCG(seed, 0)), seed%2 == 1) })
	}
}

func typeAtRandom(t *testing.T, r *rand.Rand, rough bool) {
	type piece struct {
		at     time.Time
		output string
	}
	const keys = 300
	editor := simulated{size: screen.Size{Columns: 24 + r.IntN(30), Rows: 24}}
	wordsThatFit := regexp.MustCompile(fmt.Sprintf(`^.{0,%d} [^ ]`, editor.size.Columns-2))
	far, near := newPane("pi", editor.size), newPane("pi", editor.size)
	start := "\x1b[?1049h\x1b[?25l" + editor.frame(wordsThatFit)
	far.receive(start)
	near.receive(start)

	var onTheWay []piece
	var lastFrame time.Time
	drawn := [][]string{near.rows()}
	check := func() {
		if rows := far.rows(); strings.Contains(strings.Join(rows, ""), "Z") ||
			far.guessing() && strings.Count(strings.Join(rows, ""), "_") != 1 ||
			!rough && far.guessing() && !slices.Equal(rows, drawn[len(drawn)-1]) {
			t.Fatalf("shows\n%s\nfor\n%s", strings.Join(rows, "\n"), strings.Join(drawn[len(drawn)-1], "\n"))
		}
	}
	pass := func(d time.Duration) {
		end := far.now.Add(d)
		for ; len(onTheWay) > 0 && !onTheWay[0].at.After(end); onTheWay = onTheWay[1:] {
			far.wait(onTheWay[0].at.Sub(far.now))
			output := "\x1b[?2026h" + onTheWay[0].output + "\x1b[?2026l"
			cut := r.IntN(len(output))
			far.receive(output[:cut])
			far.receive(output[cut:])
			check()
		}
		far.wait(end.Sub(far.now))
	}

	calm, expected, atOnce := keys, 0, 0 // calm counts the keys since the last that could not be guessed
	for range keys {
		key := []string{"a", "b", "c", "d", "e", "l", "l", " ", " ", "\x7f", "\x1b[D", "\x1b[C"}[r.IntN(12)]
		lag := time.Duration(r.IntN(60)) * ms
		switch dice := r.IntN(100); {
		case editor.secret && dice < 80:
			key, calm = "Z", 0
		case editor.secret, rough && dice == 0:
			key, calm = "\r", 0
		case rough && dice == 1:
			key, calm = "\x15", 0
		case rough && dice == 2 && len(onTheWay) > 0:
			// A stall, but not at a dialog's start: a prompt that is still showing does take keys.
			lag, calm = 500*ms, 0
		case editor.caret == 0:
			key = "a"
		}
		editor.press(key)
		frame := editor.frame(wordsThatFit)
		near.receive(frame)
		drawn = append(drawn, near.rows())
		if at := far.now.Add(trip + lag); at.After(lastFrame) {
			lastFrame, onTheWay = at, append(onTheWay, piece{at, frame})
		} else {
			onTheWay[len(onTheWay)-1].output = frame
		}
		far.press(key)
		check()
		if calm++; calm > 20 {
			expected++
			if slices.Equal(far.rows(), near.rows()) {
				atOnce++
			}
		}
		pass(time.Duration(30+r.IntN(90)) * ms)
	}
	// A draft that is read again from the screen lacks the blanks at the ends of its rows, so a later wrap may miss.
	if !rough && atOnce < expected || atOnce < expected*85/100 {
		t.Errorf("%d of %d keys showed at once", atOnce, expected)
	}
	if pass(max(lastFrame.Sub(far.now), (trip+maxLag)*3/2)); far.guessing() {
		t.Errorf("a guess stays:\n%s", strings.Join(far.rows(), "\n"))
	}
}

// Whatever is drawn, typed and resized, a patch stays on the screen.
func TestNonsenseAtRandom(t *testing.T) {
	pieces := []string{"a", "b ", "  ", "-", "世", "\u0301", "\b", "\r\n", "\x1b[A", "\x1b[K", "\x1b[2m", "\x1b[7m", "\x1b[m", "\x1b[?1049h", "\x1b[?1049l"}
	keys := []string{"a", "b", " ", " ", "-", "aaaaaaaaa", "\x7f", "\x1b[D", "\x1b[C"}
	for agent, mark := range map[string]string{"": "$ ", "claude": "❯\u00a0", "codex": "› ", "pi": ""} {
		r, size, guesses := rand.New(rand.NewPCG(1, 0)), screen.Size{Columns: 12, Rows: 6}, 0
		var p *pane
		for i := range 3000 {
			switch dice := r.IntN(20); {
			case i%15 == 0:
				p = newPane(agent, size)
				p.receive(fmt.Sprintf("\x1b[?2004h\x1b[%dH────\r\n%s\x1b7\r\n────\r\n  footer\x1b8", r.IntN(4), mark))
				p.echoed("ab")
			case dice == 0:
				size = screen.Size{Columns: 2 + r.IntN(14), Rows: 2 + r.IntN(8)}
				p.screen.Resize(size)
				p.ask()
			case dice < 6:
				p.receive(pieces[r.IntN(len(pieces))])
			default:
				p.press(keys[r.IntN(len(keys))])
				p.wait(time.Duration(r.IntN(80)) * ms)
			}
			for _, placed := range p.patch.Cells {
				if at := p.patch.Cursor; min(placed.X, placed.Y, at.X, at.Y) < 0 || max(placed.X, at.X) >= size.Columns || max(placed.Y, at.Y) >= size.Rows {
					t.Fatalf("%q, step %d: %+v is outside %v", agent, i, p.patch, size)
				}
				guesses++
			}
		}
		if guesses == 0 {
			t.Errorf("%q: nothing was guessed", agent)
		}
	}
}
