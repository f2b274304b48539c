package predict

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/activity"
	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// recording is a real program on a screen of 40 by 20: its start, and then pairs of keys and the output that they caused.
type recording [][2]string

func loadRecording(t *testing.T, name string) (steps recording, newAgent func() *pane) {
	text, err := os.ReadFile("testdata/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(text, &steps)
	}
	if err != nil {
		t.Fatal(err)
	}
	start := steps[0][1]
	return steps[1:], func() *pane {
		agent, _, _ := strings.Cut(name, "_")
		p := newPane(agent, screen.Size{Columns: 40, Rows: 20})
		p.receive(start)
		return p
	}
}

// The oracle is the agent itself: right after a key, the box must look as the agent drew it three keys later.
func TestRecordedAgentsAreGuessed(t *testing.T) {
	for _, name := range []string{"claude", "codex", "codex_shade", "pi", "claude_random", "pi_random", "codex_random"} {
		t.Run(name, func(t *testing.T) {
			const inFlight = 3
			steps, newAgent := loadRecording(t, name)
			far, near := newAgent(), newAgent()
			// The first keys open menus.
			start := slices.IndexFunc(steps, func(step [2]string) bool { return len(step[0]) > 3 })
			for _, step := range steps[:start] {
				far.receive(step[1])
				near.receive(step[1])
			}
			steps = steps[start:]
			for i, step := range steps {
				if i >= inFlight {
					far.receive(steps[i-inFlight][1])
				}
				events := terminal.Events([]byte(step[0]))
				for _, event := range events {
					far.press(string(event.Raw))
					far.wait(ms)
				}
				near.receive(step[1])
				first, last, _, _ := near.reader.box.Rows(activity.View{Screen: near.screen.Text()})
				if got, want := far.rows()[first-1:last+2], near.rows()[first-1:last+2]; !slices.Equal(got, want) {
					t.Errorf("step %d, %q: got\n%s\nwant\n%s", i, step[0], strings.Join(got, "\n"), strings.Join(want, "\n"))
				}
				for y := first - 1; y <= last+1; y++ {
					if !slices.Equal(far.cells(y), near.cells(y)) {
						t.Fatalf("step %d: row %d has other styles", i, y)
					}
				}
				far.wait(trip/inFlight - ms*time.Duration(len(events)))
			}
		})
	}
}

// Each key waits for its echo. want has a + for each that shows before that, and a ! for a wrong guess.
func TestRecordedModes(t *testing.T) {
	for name, want := range map[string]string{
		// a, ?, !, /, @, #, $, & and a space, each with a Backspace.
		"claude": "++----++++++++++++",
		"codex":  "++----+++-++++++++",
		"pi":     "++++++++++++++++++",
		// i a b Esc h x i c Esc 0 v Esc R z, from insert mode. After Esc the first letter must echo.
		"claude_vim":      "+++-----------",
		"codex_vim_shade": "+++-----------",
		// echo hi Left x Backspace Right Enter, and then echo x and eight Backspaces.
		"bash": "--+++++++++---++++++++++--",
		"zsh":  "--+++++++++---++++++++++--",
		"fish": "--+++++++++---++++++++++--",
		"dash": "--+++++!------++++++++++--", // it prints an arrow key's bytes
		// i hello Left x Backspace Esc 0 l l x h a abc
		"vim": "---++++++---------+",
	} {
		steps, newAgent := loadRecording(t, name)
		p, got := newAgent(), ""
		for _, step := range steps[:len(want)] {
			p.press(step[0])
			guess, guessed := p.cursorRow(), p.guessing()
			p.wait(trip)
			p.receive(step[1])
			switch {
			case !guessed:
				got += "-"
			case strings.HasPrefix(p.cursorRow(), guess): // a suggestion or a placeholder may follow
				got += "+"
			default:
				got += "!"
			}
			p.wait(trip)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
