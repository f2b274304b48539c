package session

import (
	"context"
	"slices"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/spelling"
	"aid/sshhop"
)

// Event is what a wait ends with.
type Event string

// The events.
const (
	Idle    = Event(agents.Idle)
	Blocked = Event(agents.Blocked)
	Ended   = Event(holder.Ended)
)

// Wait says what to wait for.
type Wait struct {
	// Name is that of the session, or "" for any.
	Name string
	// For are the events that end the wait. None means all.
	For []Event
	// Details asks for the agent's reply and the status of its checkout, which take a round trip each.
	Details bool
}

// Check refuses a wait that could never end.
func (w Wait) Check() error {
	for _, event := range w.For {
		if event != Idle && event != Blocked && event != Ended {
			return fault.New(fault.Usage, "cannot wait for %.40q", event).WithHint("wait for idle, blocked or ended")
		}
	}
	if w.Name == "" {
		return nil
	}
	return spelling.CheckJob(w.Name)
}

// Waited is the session that ended a wait.
type Waited struct {
	Listed
	Event Event
	// Removed means that the session has been deleted too, and so has no status.
	Removed bool
	// GitStart and GitNow are nil if they were not asked for, or are not known.
	GitStart, GitNow *holder.GitStatus
	// Answer is the reply with which the latest turn has ended, or nil.
	Answer *string
}

// waiter is one wait on one account, through any number of drops.
type waiter struct {
	account *Account
	Wait
	// watched are the sessions that ran at the latest look.
	watched []Session
	// trackers follow the sessions of a Polled holder, by id.
	trackers map[string]*activity.Tracker
	// unknown has the ids of the sessions that have had the note about an unknown activity.
	unknown map[string]bool
}

func (a *Account) newWaiter(w Wait) *waiter {
	if len(w.For) == 0 {
		w.For = []Event{Blocked, Idle, Ended}
	}
	return &waiter{account: a, Wait: w, trackers: map[string]*activity.Tracker{}, unknown: map[string]bool{}}
}

// Wait returns once the named session has stopped working, as w says. [Places.Wait] waits for any.
func (a *Account) Wait(ctx context.Context, w Wait) (Waited, error) {
	wt := a.newWaiter(w)
	result, err := wt.run(ctx)
	if err != nil {
		return result, err
	}
	return wt.complete(ctx, result)
}

// complete adds to a result what takes another round trip, as far as that was asked for.
func (w *waiter) complete(ctx context.Context, result Waited) (_ Waited, err error) {
	a := w.account
	if w.Details {
		err = a.throughDrops(ctx, func() (err error) {
			if result.Answer, err = a.lastReply(ctx, result.Session); err == nil {
				result.GitStart, result.GitNow, err = a.driver.CompareCheckout(ctx, result.Session)
			}
			return err
		})
	}
	return result, err
}

func (w *waiter) run(ctx context.Context) (Waited, error) {
	a := w.account
	for {
		var sessions []Session
		err := a.throughDrops(ctx, func() (err error) {
			if len(w.watched) == 0 {
				sessions, err = a.survey(ctx, w.Name)
			} else {
				sessions, err = a.driver.Await(ctx, a.holders, w.Name, w.watch(w.watched[0]))
			}
			return err
		})
		if err != nil {
			return Waited{}, err
		}
		if result, err := w.judge(sessions); result.Event != "" || err != nil {
			return result, err
		}
	}
}

// throughDrops runs step. Each time the link drops under it, it reconnects and runs step again.
func (a *Account) throughDrops(ctx context.Context, step func() error) error {
	opts := a.opts
	for {
		err := step()
		if !sshhop.Dropped(err) || ctx.Err() != nil {
			return err
		}
		done := opts.UI.Progress("lost the connection to " + opts.Name + "; reconnecting")
		err = a.reconnect(ctx)
		done()
		if err != nil {
			return err
		}
	}
}

// watch asks for the wanted activities, and for an unknown one until the user has been told of it.
func (w *waiter) watch(s Session) holder.Watch {
	watch := holder.Watch{Session: s}
	for _, doing := range []agents.Activity{agents.Idle, agents.Blocked, agents.Unknown} {
		if w.wants(Event(doing)) || doing == agents.Unknown && !w.unknown[s.ID] {
			watch.For = append(watch.For, doing)
		}
	}
	return watch
}

func (w *waiter) wants(e Event) bool { return slices.Contains(w.For, e) }

// judge returns the session that ends the wait, if one does. Otherwise it watches those that run.
func (w *waiter) judge(sessions []Session) (Waited, error) {
	candidates, err := w.candidates(sessions)
	if err != nil {
		return Waited{}, err
	}
	for _, event := range []Event{Blocked, Idle, Ended} {
		if i := slices.IndexFunc(candidates, func(c Waited) bool { return c.Event == event }); i >= 0 && w.wants(event) {
			if c := candidates[i]; event == Idle && c.Doing.NoTurn {
				return Waited{}, fault.New(fault.Failed, "session %s has begun no turn for its last prompt", c.Name).
					WithHint("see why: " + sending{account: w.account, name: c.Name}.line("peek"))
			}
			return candidates[i], nil
		}
	}
	w.watched = nil
	for _, c := range candidates {
		if c.State == holder.Running {
			w.watched = append(w.watched, c.Session)
			w.noteUnknown(c.Session)
		}
	}
	switch {
	case len(w.watched) > 0:
		return Waited{}, nil
	case w.Name == "":
		return Waited{}, ErrNoneRuns
	case candidates[0].State == holder.Lost:
		return Waited{}, w.account.opts.lost(fault.Failed, candidates[0].Session)
	}
	return Waited{}, fault.New(fault.Failed, "session %s has ended", w.Name).WithHint("dl peek shows its last output, unless it was removed")
}

// candidates returns the sessions that the wait is about, each with its event if it has one.
func (w *waiter) candidates(sessions []Session) (candidates []Waited, _ error) {
	a := w.account
	switch {
	case w.Name != "" && len(w.watched) == 0:
		s, err := a.pick(sessions, w.Name)
		if err != nil {
			return nil, err
		}
		sessions, w.Name = []Session{s}, s.Name
	case w.Name != "":
		sessions = slices.DeleteFunc(sessions, func(s Session) bool { return s.ID != w.watched[0].ID })
	}
	for _, s := range sessions {
		c := Waited{Listed: a.listed(w.followed(s))}
		if s.State == holder.Ended {
			c.Event = Ended
		} else if c.Doing.Settled() && (c.Doing.Activity == agents.Idle || c.Doing.Activity == agents.Blocked) {
			c.Event = Event(c.Doing.Activity)
		}
		candidates = append(candidates, c)
	}
	// dl end deletes a session, and so does the attach that has shown its end.
	for _, s := range w.watched {
		if !slices.ContainsFunc(sessions, func(other Session) bool { return other.ID == s.ID }) {
			s.State, s.Attached, s.Doing = holder.Ended, false, activity.State{Reading: activity.Reading{Activity: agents.Unknown}}
			candidates = append(candidates, Waited{Listed: a.listed(s), Event: Ended, Removed: true})
		}
	}
	return candidates, nil
}

// followed fills in the activity of a session whose holder is Polled, from the screens
// that this wait has seen so far. The first one may be older than a dl send that has
// just returned, so it is treated as if a prompt or an answer had just been typed.
func (w *waiter) followed(s Session) Session {
	a := w.account
	if !a.isPolled(s) || len(a.opts.Agent(s.Agent).Activity) == 0 {
		return s
	}
	s = a.withActivity(s)
	now, tracker := time.Now(), w.trackers[s.ID]
	if tracker == nil {
		a.opts.UI.Note("session " + s.Name + " is held by " + s.HeldBy + ", which cannot tell when a turn begins or ends; " +
			"dl looks twice a second, and trusts what it saw first only after " + activity.PossibleTurn.String())
		tracker = activity.NewTracker(now, 0)
		tracker.Observe(now, s.Doing.Reading)
		tracker.Prompted(now, activity.PossibleTurn)
		tracker.Answered(now)
		w.trackers[s.ID] = tracker
	}
	tracker.Observe(now, s.Doing.Reading)
	state, _ := tracker.State(now)
	s.Doing.Reading, s.Doing.Changing = state.Reading, state.Changing
	return s
}

func (w *waiter) noteUnknown(s Session) {
	if s.Doing.Activity == agents.Unknown && s.Doing.Settled() && !w.unknown[s.ID] {
		w.unknown[s.ID] = true
		w.account.opts.UI.Note("the activity of session " + s.Name + " is unknown, so dl waits for its end")
	}
}
