package activity

import (
	"time"

	"aid/agents"
)

// How long a program has to begin the turn that it was given. After that, it is
// taken to have needed none.
const (
	// FirstTurn is for a prompt on the command line, which waits for the agent's start-up hooks.
	FirstTurn = 30 * time.Second
	NextTurn  = 15 * time.Second
	// PossibleTurn is for input that often begins none, such as /clear or Enter alone.
	PossibleTurn = 3 * time.Second
)

// How long a program may take to show a known activity at all.
const (
	AgentStart   = 30 * time.Second
	CommandStart = time.Second
)

// How long a new reading must last before it counts. A program changes its title
// and its screen one after the other, and may be seen half way through a redraw.
const (
	settleTurn = 100 * time.Millisecond
	// settleAnswer covers the gap between a dialog and the work that it allowed.
	settleAnswer = time.Second
	// settleQueue covers the gap between a turn and the one that was queued behind it.
	settleQueue = 1500 * time.Millisecond
	// settleStart covers a prompt box that is drawn before an agent's first question.
	settleStart   = 1500 * time.Millisecond
	settleUnknown = time.Second

	// answerTime is how long a question that was answered may stay before it counts again.
	answerTime = 3 * time.Second
)

// State is a program's activity, as far as it has been settled.
type State struct {
	Reading
	// Since is when the activity began. It is zero if that is not known.
	Since time.Time `json:"since,omitzero"`
	// Starting means that the program has not come up yet.
	Starting bool `json:"starting,omitempty"`
	// Changing means that the activity is about to be out of date, as just after
	// an answer, so nothing should be done on the strength of it.
	Changing bool `json:"changing,omitempty"`
	// NoTurn means that the program is idle although its latest prompt has begun no turn.
	NoTurn bool `json:"no_turn,omitempty"`
}

// Settled reports whether the activity can be acted on.
func (s State) Settled() bool { return !s.Starting && !s.Changing }

// Tracker follows one program's readings and the input that it is sent. Each
// method takes the time, which must never go back. It is not safe for concurrent use.
type Tracker struct {
	state State
	// seen is the latest reading, which has stood since seenAt.
	seen   Reading
	seenAt time.Time

	preparing bool
	startsBy  time.Time
	// startTime is 0 once the program has settled as idle or working.
	startTime time.Duration
	// grace is not 0 while a turn is due that has not been seen to begin.
	grace      time.Duration
	promptedAt time.Time
	// owed is set while that turn is one that must begin, also once its grace is over.
	owed bool
	// queued is set while a turn may follow the one in hand.
	queued      bool
	answerDueBy time.Time

	// inTurn is set from the start of a turn until the idle that ends it.
	inTurn bool
	// changes are those that Changes has not returned yet.
	changes    []Change
	hasChanged bool
}

// NewTracker follows a program that may take up to startTime to come up.
func NewTracker(now time.Time, startTime time.Duration) *Tracker {
	unknown := Reading{Activity: agents.Unknown}
	return &Tracker{state: State{Reading: unknown, Since: now}, seen: unknown, seenAt: now, startsBy: now.Add(startTime), startTime: startTime}
}

// PreparingTitle is the terminal's title while a session runs on_create, ahead of its program.
const PreparingTitle = "dl: on_create"

// Prepares says whether the session is doing that. The program's time to come up begins once it is not.
func (t *Tracker) Prepares(now time.Time, preparing bool) (changed bool) {
	const forever = 365 * 24 * time.Hour
	if preparing {
		t.startsBy = now.Add(forever)
	} else if t.preparing {
		t.startsBy = now.Add(t.startTime)
	}
	changed, t.preparing = preparing != t.preparing, preparing
	return changed
}

// StartsBy says that the program will be up by then, whatever it shows.
func (t *Tracker) StartsBy(when time.Time) {
	if when.Before(t.startsBy) {
		t.startsBy = when
	}
}

// Observe takes a reading, and reports whether it differs from the one before.
func (t *Tracker) Observe(now time.Time, r Reading) (changed bool) {
	if r == t.seen {
		return false
	}
	t.State(now)
	t.seen, t.seenAt = r, now
	if r.Activity == agents.Working {
		t.Began()
	}
	// Once the program is up, a question comes from the turn.
	if r.Activity == agents.Blocked && t.startTime == 0 {
		t.owed = false
	}
	// A question that only flickers is still the one that was answered.
	if r.Activity == agents.Blocked && r != t.state.Reading {
		t.answerDueBy = time.Time{}
	}
	return true
}

// MayBeginTurn reports whether the program was last seen idle, or has a turn due.
func (t *Tracker) MayBeginTurn() bool { return t.seen.Activity == agents.Idle || t.AwaitsTurn() }

// AwaitsTurn reports whether a turn is due that has not been seen to begin.
func (t *Tracker) AwaitsTurn() bool { return t.grace != 0 || t.owed }

// Began says that the turn that was due has begun. It may be over already.
func (t *Tracker) Began() { t.grace, t.owed, t.inTurn = 0, false, true }

// Require says whether the turn that is due must begin. If it must and does not, the state has NoTurn.
func (t *Tracker) Require(must bool) { t.owed = must && t.AwaitsTurn() }

// Dropped says that the program has not taken its prompt, so there is no turn to wait for.
func (t *Tracker) Dropped() {
	t.inTurn = t.seen.Activity == agents.Working
	t.grace, t.owed = 0, !t.inTurn
}

// Prompted says that the program was given a turn, which it has grace to begin.
// Until then it counts as working, so nobody takes the idle before the turn for its end.
func (t *Tracker) Prompted(now time.Time, grace time.Duration) {
	t.State(now)
	if t.seen.Activity == agents.Working {
		t.queued = true
	} else {
		t.grace, t.promptedAt = grace, now
		t.inTurn = t.inTurn || grace > PossibleTurn
	}
	t.State(now)
}

// Answered says that the program was sent a key that may answer its question.
func (t *Tracker) Answered(now time.Time) { t.answerDueBy = now.Add(answerTime) }

// State returns the state, and when it will change if nothing else happens. That
// time is zero for never.
func (t *Tracker) State(now time.Time) (_ State, due time.Time) {
	switch {
	case t.seen.Activity == agents.Idle && t.grace != 0 && now.Before(t.turnDueBy()):
		t.publish(Reading{Activity: agents.Working}, later(t.seenAt, t.promptedAt))
		due = t.turnDueBy()
	case now.Before(t.settlesAt()):
		due = t.settlesAt()
	default:
		if t.seen != t.state.Reading && t.seenAt.Before(t.promptedAt) {
			t.seenAt = now // the screen has stayed as it was through a turn
		}
		t.publish(t.seen, t.seenAt)
		if t.seen.Activity == agents.Idle || t.seen.Activity == agents.Working {
			t.startTime = 0
		}
		if t.seen.Activity == agents.Idle {
			t.grace, t.queued = 0, false
		}
		if t.seen.Activity == agents.Blocked && now.Before(t.answerDueBy) {
			due = t.answerDueBy
		} else if !t.answerDueBy.IsZero() {
			// It may be a new question with the same words, so it is a change.
			if t.seen.Activity == agents.Blocked {
				t.change(t.seen, t.answerDueBy)
			}
			t.answerDueBy = time.Time{}
		}
	}
	state := t.state
	state.Changing, state.Starting = !due.IsZero(), now.Before(t.startsBy)
	state.NoTurn = t.owed && state.Activity == agents.Idle
	if state.Starting && (due.IsZero() || t.startsBy.Before(due)) {
		due = t.startsBy
	}
	return state, due
}

func (t *Tracker) publish(r Reading, since time.Time) {
	if r.Activity != agents.Unknown {
		t.startsBy = time.Time{}
	} else if t.state.Activity == agents.Blocked {
		// After a question that it started with, a program goes on starting.
		t.startsBy = since.Add(t.startTime)
	}
	if r != t.state.Reading {
		t.change(r, since)
	}
}

func (t *Tracker) turnDueBy() time.Time { return later(t.seenAt, t.promptedAt).Add(t.grace) }

// settlesAt is when the latest reading counts. A question counts at once.
func (t *Tracker) settlesAt() time.Time {
	var wait time.Duration
	switch from, to := t.state.Activity, t.seen.Activity; {
	case from == to, to == agents.Blocked:
	case to == agents.Unknown:
		wait = settleUnknown
	case to == agents.Working && from == agents.Blocked:
		wait = settleTurn
	case to == agents.Working:
	case t.queued:
		wait = settleQueue
	case from == agents.Blocked:
		wait = settleAnswer
	case from == agents.Unknown:
		wait = settleStart
	default:
		wait = settleTurn
	}
	return t.seenAt.Add(wait)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
