package status

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
	"aid/launch/internal/console"
)

func newConsole() *console.Console { return console.New(console.Options{Stdout: io.Discard}) }

func TestOutputCountsOnlyOnceItIsFresh(t *testing.T) {
	c := newConsole()
	b, streams := NewAgentBoard(c, []agents.Rule{{Is: agents.Blocked, Screen: `proceed\?`}}), c.Streams()
	want := func(o Output) {
		t.Helper()
		if got := b.Status(true).Output; got != o {
			t.Errorf("got %+v, want %+v", got, o)
		}
	}
	streams.Started()
	_, _ = io.WriteString(streams.Output, "\x1b[?2004h")
	want(Output{Activity: agents.Unknown})
	_, _ = io.WriteString(streams.Output, "proceed?")
	want(Output{Shown: true, Activity: agents.Blocked})

	c.Lost()
	_, _ = io.WriteString(streams.Output, "\rlost the link")
	want(Output{Shown: true, Activity: agents.Blocked})
	streams.Started()
	want(Output{Activity: agents.Unknown})
}

func TestOfflineWaitsBrieflyForTheReader(t *testing.T) {
	for reader, want := range map[time.Duration]time.Duration{time.Millisecond: time.Millisecond, time.Hour: dropWait} {
		synctest.Test(t, func(t *testing.T) {
			b, began := NewAgentBoard(newConsole(), nil), time.Now()
			defer time.AfterFunc(reader, func() { b.Handled(b.Status(false)) }).Stop()
			b.offline()
			b.offline()
			if got := time.Since(began); got != want {
				t.Errorf("waited %v, want %v", got, want)
			}
		})
	}
}

func TestOnlyTheFirstNoticeWaitsForTheReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := NewAgentBoard(newConsole(), nil), time.Now()
		b.obscure(true)
		b.obscure(true)
		b.running() // a notice outlasts a reconnect
		obscured := b.Status(false).Obscured
		b.obscure(false)
		if got := time.Since(began); got != noticeWait || !obscured {
			t.Errorf("waited %v, and Obscured was %t; want %v and true", got, obscured, noticeWait)
		}
	})
}

func TestStepsAndQuestionsMayOverlap(t *testing.T) {
	b := NewBoard(newConsole())
	want := func(step string, asking bool) {
		t.Helper()
		select {
		case <-b.Changed():
		default:
			t.Error("the reader was not told of the change")
		}
		if s := b.Status(false); s.Step != step || s.Asking != asking {
			t.Errorf("got %+v, want the step %q and Asking %t", s, step, asking)
		}
	}
	built, connected, installed := b.Step("building"), b.Step("connecting"), b.Step("installing")
	want("installing", false)
	connected()
	want("installing", false)
	installed()
	want("building", false)

	first, second := b.Ask(), b.Ask()
	first()
	want("building", true)
	second()
	built()
	want("", false)
}

func TestDroppedInputCountsForOneDrop(t *testing.T) {
	b := NewBoard(newConsole())
	b.running()
	b.InputDropped() // the hop tells of unanswered input before it tells of the drop
	b.offline()
	if s := b.Status(false); s.Phase != Offline || !s.InputDropped {
		t.Errorf("at the first drop: %+v", s)
	}
	b.running()
	b.offline()
	if s := b.Status(false); s.Phase != Offline || s.InputDropped {
		t.Errorf("at the second drop: %+v", s)
	}
}

func TestANilBoardTakesPosts(*testing.T) {
	var b *Board
	b.Step("connecting")()
	b.Ask()()
	b.InputDropped()
}
