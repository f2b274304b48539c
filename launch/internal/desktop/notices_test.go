package desktop

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/screen"
)

var testSize = screen.Size{Columns: 30, Rows: 5}

// fakeTerminal is a screen that can be written to from any goroutine.
type fakeTerminal struct {
	mu     sync.Mutex
	screen *screen.Screen
}

func (f *fakeTerminal) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.screen.Feed(p)
	return len(p), nil
}

func (f *fakeTerminal) text() string {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.screen.Text()
}

func newTestNotices() (*notices, *fakeTerminal) {
	shown := &fakeTerminal{screen: screen.New(testSize, 100)}
	return newNotices(shown, func() screen.Size { return testSize }), shown
}

func TestNotesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, shown := newTestNotices()
		expect := func(want string) {
			t.Helper()
			if got := shown.text(); got != want {
				t.Fatalf("the screen has %q, want %q", got, want)
			}
		}
		_, _ = n.Write([]byte("> typed"))
		n.add("one\x1b[2J")
		n.add("two")
		expect("dl: one?[2J")
		_, _ = n.Write([]byte("\r\n> more"))
		expect("> typed\ndl: one?[2J")
		time.Sleep(noteTime)
		n.dismiss()
		expect("> typed\ndl: two")
		time.Sleep(2 * readTime)
		n.dismiss()
		expect("> typed\n> more")

		done := n.progress("sending")
		expect("> typed\n> more")
		time.Sleep(time.Minute)
		expect("> typed\ndl: sending")
		done()
		expect("> typed\n> more")
	})
}

func TestNotesLeaveNoTrace(t *testing.T) {
	parts := []string{"word ", "✳ 漢字", "\r\n", "\r", "\x1b[31m", "\x1b[m", "\x1b[A", "\x1b[K", "\x1b[2;9H", "\x1b]0;title\x07", "\x1b[>1u"}
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			var output strings.Builder
			for range 60 {
				output.WriteString(parts[r.IntN(len(parts))])
			}
			n, shown := newTestNotices()
			for rest := output.String(); rest != ""; {
				size := 1 + r.IntN(min(len(rest), 9))
				_, _ = n.Write([]byte(rest[:size]))
				if rest = rest[size:]; r.IntN(4) == 0 {
					n.add(strings.Repeat("x", r.IntN(40)))
				}
				time.Sleep(time.Duration(r.IntN(2000)) * time.Millisecond)
			}
			n.close()
			time.Sleep(time.Minute)
			want := screen.New(testSize, 100)
			if want.Feed([]byte(output.String())); shown.text() != want.Text() || !bytes.Equal(shown.screen.Lines(200), want.Lines(200)) {
				t.Fatalf("seed %d: the screen has\n%q, want\n%q", seed, shown.screen.Lines(200), want.Lines(200))
			}
		})
	}
}
