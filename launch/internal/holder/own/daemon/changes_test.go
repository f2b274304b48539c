package daemon

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
)

// The subscriber reads only after the end, and nobody asks the holder anything meanwhile.
func TestSlowSubscriberGetsEveryChangeInOrder(t *testing.T) {
	const turns = 500
	synctest.Test(t, func(t *testing.T) {
		model := screen.New(screen.Size{Columns: 40, Rows: 10}, 0)
		follower := screen.Follow(model)
		w := newWatcher(follower, nobody)
		model.OnStatus, follower.OnChange = w.glance, w.look
		w.begin(&wire.Agent{Rules: []agents.Rule{{Is: agents.Working, Title: "busy"}, {Is: agents.Idle, Title: "ready"}}})
		changes := w.changes(t.Context())
		fmt.Fprint(follower, "\x1b]2;ready\a")
		for range turns {
			time.Sleep(2 * time.Second)
			fmt.Fprint(follower, "\x1b]2;busy\a\x1b]2;ready\a") // too quick for any look
		}
		time.Sleep(time.Second)
		if last := w.lastUpdate(); last.Kind != activity.EndsTurn || !last.State.Settled() {
			t.Errorf("the last turn's end is not told by itself: %+v", last.status)
		}
		w.exit()

		want := []activity.Kind{activity.Rests}
		for range turns {
			want = append(want, activity.Works, activity.EndsTurn)
		}
		want = append(want, activity.Exits)
		for change := range changes {
			if change.Kind != want[0] {
				t.Fatalf("with %d to go: got %s, want %s", len(want), change.Kind, want[0])
			}
			want = want[1:]
		}
		if len(want) > 0 {
			t.Errorf("%d changes are missing", len(want))
		}
	})
}

func TestFollowerStartsFromTheQuestionThatIsBeingDrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		follower := screen.Follow(screen.New(screen.Size{Columns: 40, Rows: 10}, 0))
		w := newWatcher(follower, nobody)
		w.begin(&wire.Agent{Rules: []agents.Rule{{Is: agents.Working, Title: "busy"}, {Is: agents.Blocked, Title: "asks"}}})
		defer w.exit()
		for _, step := range []struct {
			title string
			want  agents.Activity
		}{{"busy", agents.Working}, {"asks", agents.Blocked}} {
			fmt.Fprint(follower, "\x1b]2;"+step.title+"\a")
			if got := w.firstUpdate().State.Activity; got != step.want {
				t.Errorf("got %s, want %s", got, step.want)
			}
			time.Sleep(time.Second)
		}
	})
}
