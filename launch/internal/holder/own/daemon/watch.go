package daemon

import (
	"context"
	"sync"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
	"aid/launch/internal/typing"
)

// watcher follows the command's activity on the model of its screen, so it works
// with nobody attached, and never holds up the output.
type watcher struct {
	model   *screen.Follower
	clients func() int

	mu      sync.Mutex // guards the rest, and comes after the model's lock
	rules   activity.Rules
	box     activity.Box
	tracker *activity.Tracker
	// finished is the transcript at the latest look, if a turn was due and the box empty. before is the
	// one from before that turn's prompt, or nil if there is none to compare it with.
	finished activity.Transcript
	before   *activity.Transcript
	// changed is closed, and replaced, whenever the tracker is told anything.
	changed chan struct{}
	// last is the end of the list of updates, and timer fires when the next may be due.
	last  *update
	timer *time.Timer
}

func newWatcher(model *screen.Follower, clients func() int) *watcher {
	w := &watcher{model: model, clients: clients, tracker: activity.NewTracker(time.Now(), runWait+firstAttachWait), changed: make(chan struct{})}
	w.last = &update{hasNext: make(chan struct{})}
	w.last.State, _ = w.tracker.State(time.Now())
	w.timer = time.AfterFunc(runWait, func() {
		w.model.With(w.look) // the model may be resting, with output that undoes the reading
		w.refresh()
	})
	return w
}

// begin is called as the command starts. agent is nil for a plain command.
func (w *watcher) begin(agent *wire.Agent) {
	w.tell(func(now time.Time) {
		if agent == nil {
			w.tracker = activity.NewTracker(now, activity.CommandStart)
			return
		}
		w.rules, _ = activity.Compile(agent.Rules) // dl has checked them
		w.box = activity.CompileBox(agent.Box)
		w.tracker = activity.NewTracker(now, activity.AgentStart)
		if agent.HasPrompt {
			w.tracker.Prompted(now, activity.FirstTurn)
			w.tracker.Require(w.rules.CanTellWork())
		}
	})
}

// prompted tells the tracker that text has got its Enter. The caller holds mu.
func (w *watcher) prompted(now time.Time, text string) {
	w.tracker.Prompted(now, graceFor(text))
	w.tracker.Require(w.rules.CanTellWork() && !typing.IsCommand(text))
}

func (w *watcher) hasRules() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.rules) > 0
}

func (w *watcher) promptBox() activity.Box {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.box
}

// lookAtBox returns what the agent shows after all the output so far.
func (w *watcher) lookAtBox() (look typing.Look, finished activity.Transcript) {
	w.model.With(func(model *screen.Screen) {
		w.look(model)
		w.mu.Lock()
		defer w.mu.Unlock()
		view := viewOf(model)
		view.Screen, view.Faint = model.Text(), model.Faint()
		look, finished = typing.LookAt(view, w.rules, w.box), w.box.Finished(view)
	})
	return look, finished
}

// tell runs a change to the tracker, and wakes those who wait.
func (w *watcher) tell(change func(now time.Time)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(time.Now())
	w.wake()
}

func (w *watcher) wake() {
	close(w.changed)
	w.changed = make(chan struct{})
	w.record()
}

// look reads the screen.
func (w *watcher) look(model *screen.Screen) {
	w.mu.Lock()
	defer w.mu.Unlock()
	view := viewOf(model)
	if view.Title == activity.PreparingTitle {
		return // the output is not the program's
	}
	if len(w.rules) > 0 {
		view.Screen = model.Text()
	} else if model.Scanner().WantsPastes() {
		w.tracker.StartsBy(time.Now().Add(readyAfterPastes))
		w.wake()
	}
	if w.tracker.Observe(time.Now(), w.rules.Read(view)) {
		w.wake()
	}
	if w.finished = ""; w.tracker.AwaitsTurn() && w.box.Known() {
		view.Faint = model.Faint()
		w.catchFinished(view)
	}
}

// catchFinished notices a turn that has ended without ever showing as working.
func (w *watcher) catchFinished(view activity.View) {
	if draft, _ := w.box.Read(view); draft == "" {
		w.finished = w.box.Finished(view)
	}
	if w.before != nil && w.finished.Follows(*w.before) {
		w.tracker.Began()
		w.wake()
	}
}

// glance is called at each new title or report. It catches a turn that is so short
// that it begins and ends between two looks, and likewise on_create.
func (w *watcher) glance(model *screen.Screen) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tracker.Prepares(time.Now(), model.Scanner().Title() == activity.PreparingTitle) {
		w.wake()
	}
	if !w.tracker.MayBeginTurn() {
		return
	}
	if reading := w.rules.Read(viewOf(model)); reading.Activity == agents.Working {
		w.tracker.Observe(time.Now(), reading)
		w.wake()
	}
}

func viewOf(model *screen.Screen) activity.View {
	return activity.View{Title: model.Scanner().Title(), Reports: model.Scanner().Reports()}
}

// stateAt is the tracker's State. The caller holds mu.
func (w *watcher) stateAt(now time.Time) (_ activity.State, due time.Time) {
	state, due := w.tracker.State(now)
	state.NoTurn = state.NoTurn && w.finished == "" // a quick turn can leave the screen just as it was
	return state, due
}

// state returns the state after all the output so far.
func (w *watcher) state() activity.State {
	state, _ := w.await(context.Background(), func(activity.State) bool { return true })
	return state
}

// await returns the state once it fits, or with ctx's error.
func (w *watcher) await(ctx context.Context, fits func(activity.State) bool) (activity.State, error) {
	w.model.With(w.look)
	for {
		w.mu.Lock()
		state, due := w.stateAt(time.Now())
		changed := w.changed
		w.mu.Unlock()
		if fits(state) {
			return state, nil
		}
		var passed <-chan time.Time
		if !due.IsZero() {
			passed = time.After(time.Until(due))
		}
		select {
		case <-changed:
		case <-passed:
			w.model.With(w.look) // the model may be resting, with output that undoes the reading
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}
