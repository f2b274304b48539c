package status

import (
	"io"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
)

func TestOutputCountsOnlyOnceItIsFresh(t *testing.T) {
	b := NewAgentBoard([]agents.Rule{{Is: agents.Blocked, Screen: `proceed\?`}}, os.Stdin)
	want := func(o Output) {
		t.Helper()
		if got := b.Status(true).Output; got != o {
			t.Errorf("got %+v, want %+v", got, o)
		}
	}
	b.Running()
	_, _ = io.WriteString(b.Tap(), "\x1b[?2004h")
	want(Output{Activity: agents.Unknown})
	_, _ = io.WriteString(b.Tap(), "proceed?")
	want(Output{Shown: true, Activity: agents.Blocked})

	b.Offline()
	_, _ = io.WriteString(b.Tap(), "\rlost the link")
	want(Output{Shown: true, Activity: agents.Blocked})
	b.Running()
	want(Output{Activity: agents.Unknown})
}

func TestOfflineWaitsBrieflyForTheReader(t *testing.T) {
	for reader, want := range map[time.Duration]time.Duration{time.Millisecond: time.Millisecond, time.Hour: dropWait} {
		synctest.Test(t, func(t *testing.T) {
			b, began := NewAgentBoard(nil, os.Stdin), time.Now()
			defer time.AfterFunc(reader, func() { b.Handled(b.Status(false)) }).Stop()
			b.Offline()
			b.Offline()
			if got := time.Since(began); got != want {
				t.Errorf("waited %v, want %v", got, want)
			}
		})
	}
}

func TestOnlyTheFirstNoteWaitsForTheReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := NewAgentBoard(nil, os.Stdin), time.Now()
		b.Cover(true)
		b.Cover(true)
		b.Running() // a note outlasts a reconnect
		covered := b.Status(false).Covered
		b.Cover(false)
		if got := time.Since(began); got != noteWait || !covered {
			t.Errorf("waited %v, and Covered was %t; want %v and true", got, covered, noteWait)
		}
	})
}

func TestStepsAndQuestionsMayOverlap(t *testing.T) {
	b := NewBoard()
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
	b := NewBoard()
	b.Running()
	b.InputDropped() // the hop tells of unanswered input before it tells of the drop
	b.Offline()
	if s := b.Status(false); s.Phase != Offline || !s.InputDropped {
		t.Errorf("at the first drop: %+v", s)
	}
	b.Running()
	b.Offline()
	if s := b.Status(false); s.Phase != Offline || s.InputDropped {
		t.Errorf("at the second drop: %+v", s)
	}
}

func TestANilBoardTakesPosts(t *testing.T) {
	var b *Board
	b.Step("connecting")()
	b.Ask()()
	b.Running()
	b.InputDropped()
	b.Cover(true)
	b.Offline()
	if tap := b.Tap(); tap != nil {
		t.Errorf("Tap is %v, want nil", tap)
	}
}
