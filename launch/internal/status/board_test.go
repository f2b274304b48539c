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
