package session

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
)

func describeWaited(w Waited, err error) string {
	text := w.Name + " " + string(w.Event)
	if w.Removed {
		text += " and removed"
	}
	return outcome(text+".", err)
}

func TestWait(t *testing.T) {
	changing, starting := idle("a"), doing("a", agents.Unknown)
	changing.Doing.Changing, starting.Doing.Starting = true, true
	noTurn := idle("a")
	noTurn.Doing.NoTurn = true
	const awaitA = "await a[idle blocked unknown]"
	for _, c := range []struct {
		name              string
		wait              Wait
		replies           []reply
		want, calls, note string
	}{
		{"idle already", Wait{Name: "a"}, []reply{listing(idle("a"))}, "a idle.", "survey", ""},
		{"no turn began", Wait{Name: "a"}, []reply{listing(noTurn)}, "1: session a has begun no turn for its last prompt", "survey", ""},
		{"a turn ends", Wait{Name: "a"}, []reply{listing(working("a")), listing(idle("a"))}, "a idle.", "survey; " + awaitA, ""},
		{"idle, but about to change", Wait{Name: "a"}, []reply{listing(changing), listing(blocked("a"))}, "a blocked.", "survey; " + awaitA, ""},
		{"starting is not unknown", Wait{Name: "a"}, []reply{listing(starting), listing(idle("a"))}, "a idle.", "survey; " + awaitA, ""},
		{"unknown is told once", Wait{Name: "a"}, []reply{listing(doing("a", agents.Unknown)), listing(doing("a", agents.Unknown)), listing(ended("a"))},
			"a ended.", "survey; await a[idle blocked]; await a[idle blocked]", "the activity of session a is unknown, so dl waits for its end"},
		{"removed meanwhile", Wait{Name: "a"}, []reply{listing(working("a")), listing(idle("b"))}, "a ended and removed.", "survey; " + awaitA, ""},
		{"a namesake is another session", Wait{Name: "a"}, []reply{listing(working("a")), listing(namesake(idle("a")))},
			"a ended and removed.", "survey; " + awaitA, ""},
		{"through drops", Wait{Name: "a", Details: true}, []reply{drop, listing(working("a")), drop, listing(idle("a")), drop, {}},
			"a idle.", "survey; reconnect; survey; " + awaitA + "; reconnect; " + awaitA + "; compare; reconnect; compare", ""},
		{"it ends, but was to block", Wait{Name: "a", For: []Event{Blocked}}, []reply{listing(ended("a"))}, "1: session a has ended", "survey", ""},
		{"lost", Wait{Name: "a"}, []reply{listing(working("a")), listing(lost("a"))}, "1: session a is gone without a status", "survey; " + awaitA, ""},
		{"no such name", Wait{Name: "x"}, []reply{listing(idle("a"))}, `1: box has no session "x"`, "survey", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, host := newAccount(t, c.replies...)
			wantPrefix(t, describeWaited(a.Wait(t.Context(), c.wait)), c.want)
			wantEqual(t, "calls", host.asked(), c.calls)
			wantEqual(t, "notes", strings.Join(host.notes, "\n"), c.note)
		})
	}
}

func TestWaitEndsIfTheLinkCannotReturn(t *testing.T) {
	a, host := newAccount(t, drop)
	host.reconnectErr = errors.New("refused")
	if _, err := a.Wait(t.Context(), Wait{Name: "a"}); !errors.Is(err, host.reconnectErr) {
		t.Errorf("got %v, want the reconnect's error", err)
	}
}

// The first screen may be older than a dl send that has just returned.
func TestWaitOnTmuxDistrustsTheFirstScreen(t *testing.T) {
	prompt, busy := listing(showing("a", ">")), listing(showing("a", "busy"))
	for name, c := range map[string]struct {
		replies     []reply
		least, most time.Duration
	}{
		"it stays idle": {slices.Repeat([]reply{prompt}, 20), activity.PossibleTurn, activity.PossibleTurn + time.Second},
		"a turn begins": {slices.Concat([]reply{prompt}, slices.Repeat([]reply{busy}, 10), slices.Repeat([]reply{prompt}, 9)), 5500 * time.Millisecond, 8 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			a, _ := newAccount(t, c.replies...)
			began := time.Now()
			wantEqual(t, name, describeWaited(a.Wait(t.Context(), Wait{Name: "a"})), "a idle.")
			if took := time.Since(began); took < c.least || took > c.most {
				t.Errorf("%s: it took %v, want %v to %v", name, took, c.least, c.most)
			}
		})
	}
}

func TestWaitCheck(t *testing.T) {
	for want, w := range map[string]Wait{
		"":                                    {Name: "a", For: []Event{Idle, Blocked, Ended}},
		`2: cannot wait for "working"`:        {For: []Event{Idle, "working"}},
		`2: "a b" cannot be a session's name`: {Name: "a b"},
	} {
		wantPrefix(t, outcome("", w.Check()), want)
	}
}
