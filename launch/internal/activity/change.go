package activity

import (
	"time"

	"aid/agents"
)

// Kind says what a Change is.
type Kind string

// The kinds.
const (
	// Blocks is a question, also one that follows another or that an answer has not removed.
	Blocks Kind = "blocks"
	// EndsTurn is the idle after a turn, also after one that was too quick to show as working.
	EndsTurn Kind = "ends-turn"
	Works    Kind = "works"
	// Rests is an idle that ends no turn, as after the start or /clear, or an unknown activity.
	Rests Kind = "rests"
	// Exits is the program's end. It is the last change.
	Exits Kind = "exits"
)

// Change is one step in a program's activity. No two of a program's changes have the same Since.
type Change struct {
	Kind Kind `json:"kind"`
	Reading
	Since time.Time `json:"since"`
}

// NeedsUser reports whether the program now waits for its user.
func (k Kind) NeedsUser() bool { return k == Blocks || k == EndsTurn }

// SettleQuestion is how long a question's text may take to be drawn after its title, or its first lines.
const SettleQuestion = 50 * time.Millisecond

// Changes returns those that have happened since the last call, in order, and when to call
// again if nothing else happens. That time is zero for never.
func (t *Tracker) Changes(now time.Time) (changes []Change, due time.Time) {
	_, due = t.State(now)
	ready := len(t.changes)
	if t.IsDrawingQuestion(now) {
		ready--
		if drawn := t.state.Since.Add(SettleQuestion); due.IsZero() || drawn.Before(due) {
			due = drawn
		}
	}
	changes, t.changes = t.changes[:ready:ready], t.changes[ready:]
	return changes, due
}

// Exit returns the changes that are left, and then the program's end.
func (t *Tracker) Exit(now time.Time) []Change {
	t.State(now)
	t.change(Reading{Activity: agents.Unknown}, now)
	changes := t.changes
	changes[len(changes)-1].Kind, t.changes = Exits, nil
	return changes
}

// IsDrawingQuestion reports whether the last change is a question whose text may not be whole yet.
func (t *Tracker) IsDrawingQuestion(now time.Time) bool {
	return len(t.changes) > 0 && t.state.Activity == agents.Blocked && now.Before(t.state.Since.Add(SettleQuestion))
}

// change makes r the state, and records that.
func (t *Tracker) change(r Reading, since time.Time) {
	kind := Rests
	switch {
	case r.Activity == agents.Blocked:
		if kind = Blocks; t.IsDrawingQuestion(since) {
			t.changes = t.changes[:len(t.changes)-1]
		}
	case r.Activity == agents.Working:
		kind = Works
	case r.Activity == agents.Idle && t.inTurn:
		kind, t.inTurn = EndsTurn, false
	}
	// dl ps shows milliseconds, and a reader tells one change from the next by them.
	if t.hasChanged {
		since = later(since, t.state.Since.Add(time.Millisecond))
	}
	t.state, t.hasChanged = State{Reading: r, Since: since}, true
	t.changes = append(t.changes, Change{kind, r, since})
}
