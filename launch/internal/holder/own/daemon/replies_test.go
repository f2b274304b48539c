package daemon

import (
	"testing"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/transcript"
)

func TestAReplyThatCameWithTheConversationEndsNoTurn(t *testing.T) {
	resumed := time.Now()
	r := &replies{finder: &transcript.Finder{}}
	r.note(activity.Change{Kind: activity.Rests, Reading: activity.Reading{Activity: agents.Idle}, Since: resumed})
	for _, ended := range []time.Duration{-time.Hour, time.Second} {
		turn := transcript.Turn{Outcome: transcript.Replied, Ended: resumed.Add(ended)}
		if got := r.caughtUp(resumed.Add(time.Minute), turn, false); got != (ended > 0) {
			t.Errorf("a reply at %s: caught up is %t", ended, got)
		}
	}
}
