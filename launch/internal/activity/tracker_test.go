package activity

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"aid/agents"
)

// play runs steps such as "idle", "prompt" or "2s" on a new Tracker. A step that
// starts with "=" checks the state, in which "~" marks one that has not settled. One that starts
// with "+" checks the changes since the last such step.
func play(t *testing.T, steps string) {
	now := time.Unix(0, 0)
	tracker := NewTracker(now, AgentStart)
	for i, step := range strings.Fields(steps) {
		pause, notPause := time.ParseDuration(step)
		switch want, isCheck := strings.CutPrefix(step, "="); {
		case notPause == nil:
			now = now.Add(pause)
		case step == "prompt":
			tracker.Prompted(now, NextTurn)
		case step == "command":
			tracker.Prompted(now, PossibleTurn)
		case step[0] == '+':
			changes, _ := tracker.Changes(now)
			checkChanges(t, changes, step[1:])
		case strings.HasPrefix(step, "exit:"):
			checkChanges(t, tracker.Exit(now), strings.TrimPrefix(step, "exit:"))
		case step == "require":
			tracker.Require(true)
		case step == "began":
			tracker.Began()
		case step == "dropped":
			tracker.Dropped()
		case step == "answer":
			tracker.Answered(now)
		case isCheck:
			state, _ := tracker.State(now)
			got := strings.TrimSuffix(string(state.Activity)+":"+state.Message, ":")
			if state.NoTurn {
				got = "no-turn"
			}
			if !state.Settled() {
				got = "~" + got
			}
			if got != want {
				t.Fatalf("step %d: %s, want %s", i+1, got, want)
			}
		default:
			activity, message, _ := strings.Cut(step, ":")
			tracker.Observe(now, Reading{agents.Activity(activity), message})
		}
	}
}

func checkChanges(t *testing.T, changes []Change, want string) {
	var words []string
	for i, c := range changes {
		words = append(words, strings.TrimSuffix(string(c.Kind)+":"+c.Message, ":"))
		if i > 0 && c.Since.Sub(changes[i-1].Since) < time.Millisecond {
			t.Errorf("%+v cannot be told from %+v by its time", c, changes[i-1])
		}
	}
	if got := strings.Join(words, ","); got != want {
		t.Fatalf("changes %q, want %q", got, want)
	}
}

func TestTracker(t *testing.T) {
	for name, steps := range map[string]string{
		"an agent starts":                "=~unknown 5s idle =~unknown 1500ms =idle",
		"a prompt box before a dialog":   "idle 1s =~unknown blocked:trust =blocked:trust",
		"an answer restarts the agent":   "prompt idle 1s blocked:trust 1h answer unknown 29s =~unknown 1s =unknown",
		"an answer opens an editor":      "working blocked:a answer unknown 1s =unknown",
		"an agent shows nothing known":   "29s =~unknown 1s =unknown",
		"a turn ends":                    "working =working idle 99ms =~working 1ms =idle",
		"a question counts at once":      "working blocked:a =blocked:a",
		"the title is ahead of a dialog": "working idle 50ms blocked:a =blocked:a",
		"the idle before a turn":         "idle 2s prompt =~working 14s =~working working =working idle 100ms =idle",
		"a turn that takes no time":      "idle 2s prompt working idle 100ms =idle",
		"input that begins no turn":      "idle 2s prompt 15s =idle",
		"a dialog before the first turn": "prompt blocked:trust 1h =blocked:trust answer idle 14s =~working working idle 100ms =idle",
		"a turn that never begins":       "idle 2s prompt require 15s =no-turn 1h =no-turn working idle 100ms =idle",
		"a turn that only asks":          "idle 2s prompt require blocked:a answer idle 15s =idle",
		"a question before any turn":     "prompt require blocked:trust answer idle 15s =no-turn",
		"a prompt that is not taken":     "idle 2s prompt require dropped 100ms =no-turn",
		"a turn seen only by its end":    "idle 2s prompt require 1s began =idle",
		"a queued turn is not required":  "working prompt require idle 2s =idle",
		"a turn behind another":          "working prompt idle 1s =~working working idle 1500ms =idle working idle 100ms =idle",
		"an answer takes effect":         "blocked:a answer 1s =~blocked:a idle 900ms =~blocked:a working 100ms =working",
		"an answer is ignored":           "blocked:a answer 3s =blocked:a",
		"an answer brings a question":    "blocked:a answer blocked:b =blocked:b",
		"an answered dialog is redrawn":  "blocked:a answer unknown blocked:a =~blocked:a",
		"a dialog is redrawn":            "blocked:a working 10ms =~blocked:a blocked:a =blocked:a",
		"the screen is redrawn":          "idle 2s unknown 10ms =~idle idle =idle",
		"the screen is one of no rule":   "idle 2s unknown 1s =unknown",
	} {
		t.Run(name, func(t *testing.T) { play(t, steps) })
	}
}

func TestSinceIsWhenTheActivityWasFirstSeen(t *testing.T) {
	start := time.Unix(0, 0)
	tracker := NewTracker(start, AgentStart)
	for second, activity := range []agents.Activity{agents.Working, agents.Idle} {
		tracker.Observe(start.Add(time.Duration(second)*time.Second), Reading{Activity: activity})
	}
	tracker.Observe(start.Add(time.Minute), Reading{Activity: agents.Unknown})
	tracker.Observe(start.Add(time.Minute), Reading{Activity: agents.Idle})
	if state, _ := tracker.State(start.Add(time.Hour)); !state.Since.Equal(start.Add(time.Second)) {
		t.Errorf("idle since %v", state.Since)
	}
}

// A waiter sleeps until the time that State gives, so nothing may change before
// it, and a state that has not settled must have one.
func TestNothingChangesBeforeItIsDue(t *testing.T) {
	activities := []agents.Activity{agents.Working, agents.Blocked, agents.Idle, agents.Unknown}
	for seed := range uint64(500) {
		r, now := rand.New(rand.NewPCG(seed, 0)), time.Unix(0, 0)
		tracker := NewTracker(now, AgentStart)
		for range 50 {
			switch now = now.Add(time.Duration(r.IntN(1<<r.IntN(16))) * time.Millisecond); r.IntN(5) {
			case 0:
				tracker.Prompted(now, NextTurn)
			case 1:
				tracker.Answered(now)
			default:
				tracker.Observe(now, Reading{Activity: activities[r.IntN(len(activities))]})
			}
			state, due := tracker.State(now)
			justBefore := due.Add(-1)
			if due.IsZero() {
				justBefore = now.Add(time.Hour)
			}
			ahead := *tracker
			if later, _ := ahead.State(justBefore); later != state || state.Settled() != due.IsZero() {
				t.Fatalf("seed %d: %+v, due at %v, became %+v", seed, state, due, later)
			}
		}
	}
}

func TestStartTimeFollowsOnCreate(t *testing.T) {
	begin := time.Unix(0, 0)
	over := begin.Add(time.Hour)
	tracker := NewTracker(begin, AgentStart)
	tracker.Prepares(begin, true)
	during, _ := tracker.State(over)
	tracker.Prepares(over, false)
	after, _ := tracker.State(over.Add(AgentStart - time.Second))
	late, _ := tracker.State(over.Add(AgentStart))
	if !during.Starting || !after.Starting || late.Starting {
		t.Errorf("starting during on_create: %t, after it: %t, too late: %t", during.Starting, after.Starting, late.Starting)
	}
}
