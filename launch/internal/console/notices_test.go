package console

import (
	"bytes"
	"io"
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

// newTestNotices returns a subscriber that shows notices, the writer for the command's output, and the terminal.
func newTestNotices() (*Subscription, io.Writer, *fakeTerminal) {
	shown := &fakeTerminal{screen: screen.New(testSize, 100)}
	c := onTerminal(shown)
	return c.Subscribe(Subscriber{Screen: true}), c.Streams().Output, shown
}

func TestNoticesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, out, shown := newTestNotices()
		expect := func(want string) {
			t.Helper()
			if got := shown.text(); got != want {
				t.Fatalf("the screen has %q, want %q", got, want)
			}
		}
		_, _ = out.Write([]byte("> typed"))
		n.Notify("one\x1b[2J")
		n.Notify("two")
		expect("dl: one?[2J")
		_, _ = out.Write([]byte("\r\n> more"))
		expect("> typed\ndl: one?[2J")
		time.Sleep(noticeTime)
		n.console.dismissNotice()
		expect("> typed\ndl: two")
		time.Sleep(2 * readTime)
		n.console.dismissNotice()
		expect("> typed\n> more")

		done := n.Progress("sending")
		expect("> typed\n> more")
		time.Sleep(time.Minute)
		expect("> typed\ndl: sending")
		done()
		expect("> typed\n> more")
	})
}

func TestANoticeAndADropShareTheOverlay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, _, shown := newTestNotices()
		r := n.console.Resumable()
		for _, step := range []struct {
			do   func()
			want string
		}{
			{func() { _, _ = io.WriteString(r, "> typed") }, "> typed"},
			{func() { r.Offline("lost the connection") }, "dl: lost the connection"},
			{func() { n.Notify("not sent") }, "dl: not sent"},
			{func() { time.Sleep(noticeTime) }, "dl: lost the connection"},
			{func() { n.Notify("later") }, "dl: later"},
			{func() { _ = r.Begin(false) }, "dl: later"},
			{n.Close, "> typed"},
			{func() { n.Notify("after the close") }, "> typed"},
		} {
			if step.do(); shown.text() != step.want {
				t.Fatalf("the screen has %q, want %q", shown.text(), step.want)
			}
		}
	})
}

func TestANoticeThatCannotBeDrawnIsPrinted(t *testing.T) {
	var notes []string
	c := New(Options{Pty: true, Note: func(text string) { notes = append(notes, text) }})
	c.Subscribe(Subscriber{Screen: true}).Notify("a notice")
	c.Resumable().Offline("a drop")
	if got := strings.Join(notes, ", "); got != "a notice, a drop" {
		t.Errorf("printed %q", got)
	}
}

func TestNoticesLeaveNoTrace(t *testing.T) {
	parts := []string{"word ", "✳ 漢字", "\r\n", "\r", "\x1b[31m", "\x1b[m", "\x1b[A", "\x1b[K", "\x1b[2;9H", "\x1b]0;title\x07", "\x1b[>1u"}
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			var output strings.Builder
			for range 60 {
				output.WriteString(parts[r.IntN(len(parts))])
			}
			n, out, shown := newTestNotices()
			for rest := output.String(); rest != ""; {
				size := 1 + r.IntN(min(len(rest), 9))
				_, _ = out.Write([]byte(rest[:size]))
				if rest = rest[size:]; r.IntN(4) == 0 {
					n.Notify(strings.Repeat("x", r.IntN(40)))
				}
				time.Sleep(time.Duration(r.IntN(2000)) * time.Millisecond)
			}
			n.Close()
			time.Sleep(time.Minute)
			want := screen.New(testSize, 100)
			if want.Feed([]byte(output.String())); shown.text() != want.Text() || !bytes.Equal(shown.screen.Lines(200), want.Lines(200)) {
				t.Fatalf("seed %d: the screen has\n%q, want\n%q", seed, shown.screen.Lines(200), want.Lines(200))
			}
		})
	}
}

func TestPinnedNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, output, shown := newTestNotices()
		_, _ = io.WriteString(output, "\x1b]0;left open")
		s.Notify("covered")
		drawn, remove := s.Pin("pinned")
		if shown.text(); drawn() {
			t.Error("it counts as drawn inside an open sequence")
		}
		_, _ = io.WriteString(output, "\a")
		if time.Sleep(time.Minute); !drawn() || !strings.Contains(shown.text(), "pinned") {
			t.Errorf("drawn: %t, and the screen shows %q", drawn(), shown.text())
		}
		if remove(); !strings.Contains(shown.text(), "covered") {
			t.Errorf("the notice that it covered is lost: %q", shown.text())
		}
		time.Sleep(time.Minute)
	})
}

func TestManyNoticesDoNotPushOutAPinnedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _, shown := newTestNotices()
		_, remove := s.Pin("pinned")
		synctest.Wait()
		for i := range 2 * maxNotices {
			s.Notify(strings.Repeat("x", i+1))
		}
		if time.Sleep(time.Minute); !strings.Contains(shown.text(), "pinned") {
			t.Errorf("the screen shows %q", shown.text())
		}
		remove()
		time.Sleep(time.Hour)
	})
}
