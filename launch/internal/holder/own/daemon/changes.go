package daemon

import (
	"context"
	"iter"
	"time"

	"aid/launch/internal/activity"
)

// status is a session at one moment.
type status struct {
	Clients int
	State   activity.State
	// Kind is that of the change which brought the activity about. It is empty before the first.
	Kind activity.Kind
}

// update is an entry in the list of a session's statuses. The watcher keeps only the last, and each
// subscriber its own place, so a slow one loses nothing and holds up nobody.
type update struct {
	status
	// isChange is false if only the clients or the state's flags differ from the entry before.
	isChange bool
	// next is set before hasNext is closed.
	next    *update
	hasNext chan struct{}
}

// following yields the updates after u, until the command's exit or the end of ctx.
func (u *update) following(ctx context.Context) iter.Seq[*update] {
	return func(yield func(*update) bool) {
		for u.Kind != activity.Exits {
			select {
			case <-u.hasNext:
			case <-ctx.Done():
				return
			}
			if u = u.next; !yield(u) {
				return
			}
		}
	}
}

// lastUpdate returns the status now, from which a subscriber goes on.
func (w *watcher) lastUpdate() *update {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

// firstUpdate is lastUpdate after a fresh look. It waits for a question that is being
// drawn, since dl wait has told of that already, and a follower must not start from before it.
func (w *watcher) firstUpdate() *update {
	w.model.With(w.look)
	drawing := false
	w.tell(func(now time.Time) {
		w.tracker.State(now)
		drawing = w.tracker.IsDrawingQuestion(now)
	})
	if drawing {
		time.Sleep(activity.SettleQuestion)
		w.refresh()
	}
	return w.lastUpdate()
}

// changes subscribes at once, and yields each later change in order, with whether a terminal was attached then.
// It ends after the command's exit, or with ctx. Range over it only once.
func (w *watcher) changes(ctx context.Context) iter.Seq2[activity.Change, bool] {
	updates := w.lastUpdate().following(ctx)
	return func(yield func(activity.Change, bool) bool) {
		for u := range updates {
			if u.isChange && !yield(activity.Change{Kind: u.Kind, Reading: u.State.Reading, Since: u.State.Since}, u.Clients > 0) {
				return
			}
		}
	}
}

// record adds the tracker's changes to the list, and sets the timer for the next that is due. The caller holds mu.
func (w *watcher) record() {
	if w.last.Kind == activity.Exits {
		return
	}
	now := time.Now()
	changes, due := w.tracker.Changes(now)
	state, _ := w.stateAt(now)
	w.addChanges(changes, state)
	next := w.last.status
	if next.Kind == "" || state.Since.Equal(next.State.Since) {
		next.State = state
	} else {
		next.State.Changing = true // a question is still being drawn
	}
	if next.Clients = w.clients(); next != w.last.status {
		w.add(next, false)
	}
	if w.timer.Stop(); !due.IsZero() {
		w.timer.Reset(due.Sub(now))
	}
}

// addChanges adds changes to the list. Those that current has overtaken count as Changing.
func (w *watcher) addChanges(changes []activity.Change, current activity.State) {
	for _, c := range changes {
		state := activity.State{Reading: c.Reading, Since: c.Since, Changing: true}
		if c.Since.Equal(current.Since) {
			state = current
		}
		w.add(status{w.clients(), state, c.Kind}, true)
	}
}

func (w *watcher) add(s status, isChange bool) {
	before := w.last
	w.last = &update{status: s, isChange: isChange, hasNext: make(chan struct{})}
	before.next = w.last
	close(before.hasNext)
}

// refresh records what has happened with no word to the tracker: time has passed, or a terminal has come or gone.
func (w *watcher) refresh() { w.tell(func(time.Time) {}) }

// exit records the command's end, once its result is stored.
func (w *watcher) exit() {
	w.tell(func(now time.Time) { w.addChanges(w.tracker.Exit(now), activity.State{}) })
}
