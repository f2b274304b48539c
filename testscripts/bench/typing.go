package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"aid/testscripts/internal/mockmodel"
)

// promptMarks start the first row of each agent's prompt.
var promptMarks = map[string]string{"claude": "❯", "codex": "›"}

// typing compares aid with mosh. The target is 95% of keys at once, and to beat mosh on both counts.
func typing(agent string, roundTrip time.Duration, flags ...string) func(*bench) []result {
	return func(b *bench) []result {
		t := b.newTypingTest(agent, roundTrip)
		scores := t.run(t.aid(flags...), side{"mosh", t.openWindow(t.mosh(roundTrip, t.remoteLine())...)})
		ours, peer := scores[0], scores[1]
		keys := t.shares("keys within 20 ms, against mosh", ours, peer, anyKey)
		keys.target, keys.missed = ">= 95%, more", t.share(ours, anyKey) < 95 || t.share(ours, anyKey) <= t.share(peer, anyKey)
		return []result{keys, t.shares("letters alone", ours, peer, keystroke.isLetter), {
			work: t.work("wrong frames"), ours: fmt.Sprint(len(ours.wrong)), peer: fmt.Sprint(len(peer.wrong)),
			target: "fewer", missed: len(ours.wrong) >= len(peer.wrong),
		}}
	}
}

// typingOff checks the instrument: with no prediction, no key can be early and no frame wrong.
func typingOff(agent string) func(*bench) []result {
	return func(b *bench) []result {
		t := b.newTypingTest(agent, 100*time.Millisecond)
		ours := t.run(t.aid("--no-predict"))[0]
		share := t.share(ours, anyKey)
		return []result{
			{work: t.work("--no-predict, keys within 20 ms"), ours: percent(share), target: "< 1%", missed: share >= 1},
			{work: t.work("--no-predict, wrong frames"), ours: fmt.Sprint(len(ours.wrong)), target: "0", missed: len(ours.wrong) > 0},
		}
	}
}

// A typingTest has a sandbox of its own, with the real agents.
type typingTest struct {
	*bench
	agent     string
	roundTrip time.Duration
	strokes   []keystroke
}

// A side is a way to reach the agent, running in a window.
type side struct {
	name string
	*window
}

func (b *bench) newTypingTest(agent string, roundTrip time.Duration) typingTest {
	bin := os.Getenv("DL_TEST_AGENTS")
	if bin == "" {
		check(errors.New("this row needs the real agents, which make bench installs"))
	}
	must(exec.LookPath("mosh-server"))
	model := httptest.NewServer(&mockmodel.Model{Log: os.DevNull, Last: os.DevNull})
	b.afterRow(model.Close)
	t := typingTest{b.another(b.Programs), agent, roundTrip, keystrokes(*seed)}
	check(t.InstallRealAgents(bin, model.URL))
	t.Link.Delay(roundTrip)
	return t
}

// remoteLine starts the agent without aid. As under aid, the variable keeps codex from using its daemon.
func (t typingTest) remoteLine() string { return "env CODEX_EXEC_SERVER_URL= bash -lc " + t.agent }

func (t typingTest) aid(flags ...string) side {
	if slices.Contains(flags, "--persist") {
		t.afterRow(func() { timed(t.Command("dl", "end", "far", "--all")) })
	}
	return side{"aid", t.openWindow(append([]string{"aid", "far", "--" + t.agent}, flags...)...)}
}

// run types the keys into all sides at the same moments, so that they meet the same load.
func (t typingTest) run(sides ...side) (scores []score) {
	for _, s := range sides {
		t.awaitPrompt(s.window)
	}
	ref, box := t.reference()
	pressed := make([][]time.Time, len(sides))
	due := time.Now()
	for n, stroke := range t.strokes {
		due = due.Add(stroke.after)
		time.Sleep(time.Until(due))
		for turn := range sides {
			i := (n + turn) % len(sides)
			pressed[i] = append(pressed[i], sides[i].press(stroke.key))
		}
	}
	time.Sleep(3 * t.roundTrip) // for the last echo, and any guess that outlives it
	for i, s := range sides {
		s.await(s.name+"'s whole prompt", func(p picture) bool { return box(p).same(ref.states[len(t.strokes)]) })
		scores = append(scores, ref.score(pressed[i], t.frames(s.window, box)))
		if *details {
			t.explain(s.name, ref, pressed[i], scores[i])
		}
	}
	return scores
}

// awaitPrompt waits until the agent has started, and returns the row of its prompt.
func (t typingTest) awaitPrompt(w *window) (row int) {
	var last picture
	var since time.Time
	w.await("the prompt", func(p picture) bool {
		if !p.same(last) {
			last, since = p, time.Now()
		}
		return len(p.carets) == 1 && strings.HasPrefix(p.rows[p.carets[0].row], promptMarks[t.agent]) && time.Since(since) > time.Second
	})
	return last.carets[0].row
}

// reference types the keys into the agent through ssh on loopback, each once the last has shown.
// box crops a screen to the prompt and the rules around it, since the rest has tips and clocks.
func (t typingTest) reference() (ref reference, box func(picture) picture) {
	w := t.openWindow(t.ssh("-t", "box", t.remoteLine()).Args...)
	row := t.awaitPrompt(w)
	box = func(p picture) picture { return p.crop(row-3, row+1).fromRule() }
	state := box(w.look())
	ref.states = append(ref.states, state)
	for _, stroke := range t.strokes {
		w.press(stroke.key)
		before := state
		w.await(fmt.Sprintf("the echo of %q", stroke.key), func(p picture) bool {
			settled := box(p).same(state)
			state = box(p)
			return settled && !state.same(before) && len(state.carets) == 1
		})
		ref.states = append(ref.states, state)
	}
	if words := strings.Join(strings.Fields(strings.Join(state.rows, " ")), " "); !strings.Contains(words, typedPrompt) {
		check(fmt.Errorf("the keys did not make the prompt:\n%s", state))
	}
	for _, f := range t.frames(w, box) {
		ref.drawn = append(ref.drawn, f.picture)
	}
	return ref, box
}

func (t typingTest) frames(w *window, box func(picture) picture) []frame {
	output, _ := w.recorded()
	frames := t.replay(output)
	for i := range frames {
		frames[i].picture = box(frames[i].picture)
	}
	return frames
}

func anyKey(keystroke) bool { return true }

// share is the percentage of the keys that count which showed at once.
func (t typingTest) share(s score, counts func(keystroke) bool) float64 {
	var early, all float64
	for i, stroke := range t.strokes {
		if counts(stroke) {
			all++
			if s.delays[i] <= atOnce {
				early++
			}
		}
	}
	return 100 * early / all
}

func (t typingTest) shares(what string, ours, peer score, counts func(keystroke) bool) result {
	return result{work: t.work(what), ours: percent(t.share(ours, counts)), peer: percent(t.share(peer, counts))}
}

func (t typingTest) work(what string) string {
	return fmt.Sprintf("%s, %d ms: %s", t.agent, t.roundTrip.Milliseconds(), what)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", share) }

// explain prints a side's late keys and wrong frames, each line under the side's name.
func (t typingTest) explain(name string, ref reference, pressed []time.Time, s score) {
	var text strings.Builder
	fmt.Fprintf(&text, "the median key showed after %s\n", millis(samples(s.delays).median()))
	for i, delay := range s.delays {
		if delay > atOnce {
			caret := cmp.Or(ref.states[i].carets...)
			fmt.Fprintf(&text, "key %d, %q in column %d after %q, took %s\n", i+1, t.strokes[i].key, caret.column, typedKeys[max(0, i-20):i], millis(delay))
		}
	}
	for _, f := range s.wrong {
		typed, _ := slices.BinarySearchFunc(pressed, f.at, time.Time.Compare)
		fmt.Fprintf(&text, "wrong frame, %s after key %d:\n%s  for that key the agent draws:\n%s", millis(f.at.Sub(pressed[typed-1])), typed, f.picture, ref.states[typed])
	}
	for line := range strings.Lines(text.String()) {
		fmt.Print(name, ": ", line)
	}
}
