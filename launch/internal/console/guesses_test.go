package console

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/screen"
	"aid/sshhop"
)

// guesser is a subscriber that shows a text at the cursor, on a terminal that records each write.
type guesser struct {
	*Subscription
	streams sshhop.Streams
	shown   fakeTerminal
	size    screen.Size

	text     string
	writes   []string
	asked    atomic.Int32
	obscured bool
	// stall holds up the terminal while it is open.
	stall chan struct{}
}

func newGuesser() *guesser {
	g := &guesser{shown: fakeTerminal{screen: screen.New(testSize, 100)}, size: testSize}
	c := New(Options{Stdout: g, Size: func() screen.Size { return g.size }, Pty: true})
	g.Subscription = c.Subscribe(Subscriber{
		Guess: g.patch, Obscured: func(on bool) { g.obscured = g.obscured || on },
		Filter: func(inputs []Input, next func([]Input)) {
			g.View(func(screen.View) {})
			g.Redraw()
			next(inputs)
		},
	})
	g.streams = c.Streams()
	return g
}

func (g *guesser) Write(p []byte) (int, error) {
	if g.stall != nil {
		<-g.stall
	}
	g.writes = append(g.writes, string(p))
	return g.shown.Write(p)
}

func (g *guesser) patch(view screen.View) (patch screen.Patch, watch bool) {
	g.asked.Add(1)
	for i, char := range g.text {
		patch.Cells = append(patch.Cells, screen.Placed{X: view.Cursor().X + i, Y: view.Cursor().Y, Cell: screen.Cell{Char: char}})
	}
	return patch, false
}

func (g *guesser) guess(text string) {
	g.text = text
	g.Redraw()
	synctest.Wait()
}

func (g *guesser) output(text string) { _, _ = io.WriteString(g.streams.Output, text) }

func (g *guesser) expect(t *testing.T, want string) {
	t.Helper()
	if got := g.shown.text(); got != want {
		t.Fatalf("the screen has %q, want %q", got, want)
	}
}

func TestOutputAndTheGuessesAroundItAreOneWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuesser()
		g.output("$ ")
		g.guess("abc")
		g.expect(t, "$ abc")
		g.writes = nil
		g.guess("abc") // no change, and so no write
		const scrolls = "\r\n1\r\n2\r\n3\r\n4\r\n$ "
		g.output(scrolls)
		g.expect(t, "1\n2\n3\n4\n$ abc")
		if len(g.writes) != 1 || !strings.Contains(g.writes[0], scrolls) {
			t.Errorf("the writes are %q", g.writes)
		}
		if history := string(g.shown.screen.Lines(6)); !strings.HasPrefix(history, "$\r\n") {
			t.Errorf("the history has %q", history)
		}
		if read := g.Snapshot().Text; strings.Contains(read, "abc") || g.obscured {
			t.Errorf("the model has %q, and was obscured: %t", read, g.obscured)
		}
	})
}

func TestWithNoGuessTheOutputIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuesser()
		g.output("$ ")
		g.guess("")
		g.output(frameStart + "more")
		g.output(frameEnd)
		if got := strings.Join(g.writes, "|"); got != "$ |"+frameStart+"more|"+frameEnd || g.asked.Load() != 1 {
			t.Errorf("wrote %q, and asked for a patch %d times", got, g.asked.Load())
		}
	})
}

// A terminal goes on showing what it had when a frame began.
func TestGuessesStayInSightThroughAFrameInPieces(t *testing.T) {
	const frame = frameStart + "\r\x1b[K\x1b[1m>\x1b[m " + frameEnd
	for cut := len(frameStart); cut < 2*len(frame); cut++ {
		if inSecond := cut - len(frame); 0 < inSecond && inSecond < len(frameStart) {
			continue // nothing tells yet that a frame begins
		}
		synctest.Test(t, func(t *testing.T) {
			g := newGuesser()
			g.output(frame)
			g.guess("abc")
			pane := screen.New(testSize, 0)
			pane.Feed([]byte(strings.Join(g.writes, "")))
			inSight := pane.Text()
			for _, piece := range []string{(frame + frame)[:cut], (frame + frame)[cut:]} {
				g.writes = nil
				g.output(piece)
				g.guess("abc")
				written := strings.Join(g.writes, "")
				for _, char := range []byte(written) {
					if pane.Feed([]byte{char}); !pane.Scanner().InFrame() {
						inSight = pane.Text()
					}
				}
				if inSight != "> abc" {
					t.Fatalf("cut at %d: %q is in sight after %q", cut, inSight, written)
				}
				if !pane.View().Settled() && strings.Contains(pane.Text(), "abc") {
					t.Fatalf("cut at %d: drew inside the frame: %q", cut, written)
				}
			}
		})
	}
}

func TestNothingIsDrawnInsideASequence(t *testing.T) {
	for _, pieces := range [][2]string{{"\x1b[3", "1m"}, {"\x1b]0;ti", "tle\a"}, {"\xc3", "\xa9\b \b"}} {
		synctest.Test(t, func(t *testing.T) {
			g := newGuesser()
			g.output(pieces[0])
			g.guess("abc")
			g.output(pieces[1])
			if g.expect(t, "abc"); !strings.HasPrefix(strings.Join(g.writes, ""), pieces[0]+pieces[1]) {
				t.Errorf("the writes are %q", g.writes)
			}
		})
	}
}

func TestGuessesGoWhenTheCommandLosesTheTerminal(t *testing.T) {
	for name, lose := range map[string]func(*guesser){
		"the end":      func(g *guesser) { g.streams.Ended(sshhop.Exited) },
		"a signal":     func(g *guesser) { g.streams.Ended(sshhop.Interrupted) },
		"Ctrl-Z":       func(g *guesser) { g.streams.Suspended() },
		"a drop":       func(g *guesser) { g.console.Lost() },
		"detaching":    func(g *guesser) { g.console.Resumable().Close(false) },
		"unsubscribed": func(g *guesser) { g.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newGuesser()
				g.output("$ ")
				g.guess("abc")
				lose(g)
				if got := g.shown.screen.Text(); got != "$" { // without a wait, since dl may exit now
					t.Fatalf("the screen has %q", got)
				}
				g.guess("late")
				g.expect(t, "$")
			})
		})
	}
}

func TestGuessesComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuesser()
		g.output("$ ")
		g.guess("abc")
		g.Notify("a notice")
		g.expect(t, "dl: a notice")
		time.Sleep(noticeTime)
		g.expect(t, "$ abc")

		r := g.console.Resumable()
		g.console.Lost()
		r.Offline("lost")
		_ = r.Begin(false)
		g.guess("def")
		g.expect(t, "$ def")

		resumed := g.streams.Suspended()
		_, _ = g.shown.Write([]byte("\r\nlocal$ fg\r\n"))
		resumed()
		g.guess("ghi")
		g.expect(t, "$\nlocal$ fg")
		g.output("\r\x1b[K> ")
		g.expect(t, "$\nlocal$ fg\n> ghi")
	})
}

func TestAResizeUnderAGuessLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuesser()
		g.output("$ typed")
		g.guess(" and guessed")
		g.size.Columns = 10
		g.shown.screen.Resize(g.size)
		g.View(func(screen.View) {}) // this resizes the model first
		g.guess("")
		g.output("!")
		g.expect(t, "$ typed!")
	})
}

func TestAGuessOnAStalledTerminalHoldsUpNoKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuesser()
		g.stall = make(chan struct{})
		g.guess("abc")
		var command strings.Builder
		if typeInto(g.streams, "d", &command); command.String() != "d" {
			t.Errorf("the command got %q", &command)
		}
		close(g.stall)
		g.expect(t, "abc")
	})
}
