package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aid/launch"
	"aid/launch/cli"
)

const (
	// maxNotifications bounds those that are sent at once, as after a night's sleep.
	maxNotifications = 5
	// messageTime is how long a message stands below the table.
	messageTime = 15 * time.Second
)

// board is what the table of dl watch shows. It takes updates at any time, also while the user is attached.
type board struct {
	getenv func(string) string
	// changed has a value if the next page may differ from the last.
	changed chan struct{}

	mu       sync.Mutex // guards the rest
	sessions map[string]launch.Update
	// offline has a note for each such place.
	offline  map[string]string
	caughtUp bool
	// calling has the keys of the sessions that need the user and have not been announced, oldest first.
	calling []string
	message string
	// clock redraws when the FOR column is out of date, and expiry removes the message.
	clock, expiry *time.Timer
}

func newBoard(getenv func(string) string) *board {
	b := &board{getenv: getenv, changed: make(chan struct{}, 1), sessions: map[string]launch.Update{}, offline: map[string]string{}}
	b.clock, b.expiry = time.AfterFunc(time.Hour, b.redraw), time.AfterFunc(time.Hour, func() { b.say("") })
	b.clock.Stop()
	b.expiry.Stop()
	return b
}

func (b *board) redraw() {
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

func (b *board) update(u launch.Update) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.redraw()
	switch u.Kind {
	case launch.SessionAppeared, launch.SessionChanged:
		b.sessions[u.Key] = u
		if u.NeedsUser && !slices.Contains(b.calling, u.Key) {
			b.calling = append(b.calling, u.Key)
		}
	case launch.SessionGone:
		delete(b.sessions, u.Key)
	case launch.PlaceOffline:
		b.offline[u.Workspace] = offlineNote(u)
	case launch.PlaceOnline, launch.PlaceForgotten:
		delete(b.offline, u.Workspace)
	case launch.CaughtUp:
		b.caughtUp = true
	}
}

func (b *board) session(key string) (u launch.Update, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	u, found = b.sessions[key]
	return u, found
}

// seen drops the announcement for a session that the user has just had on the screen.
func (b *board) seen(key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calling = slices.DeleteFunc(b.calling, func(other string) bool { return other == key })
}

// say shows a message for a while.
func (b *board) say(message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.message = oneLine(message); message != "" {
		b.expiry.Reset(messageTime)
	}
	b.redraw()
}

// page returns the table as it is now. Each announcement is on just one page.
func (b *board) page(width int) cli.Page {
	b.mu.Lock()
	defer b.mu.Unlock()
	updates := slices.Collect(maps.Values(b.sessions))
	for i := range updates {
		// What an agent does in a place that is offline is not known.
		if s := &updates[i].Item; b.offline[s.Workspace] != "" && s.State == "running" {
			s.State, s.Attached, s.Since = "offline", false, nil
		}
	}
	slices.SortFunc(updates, func(a, b launch.Update) int {
		return cmp.Or(byUrgency(a.Item, b.Item), cmp.Compare(a.Item.Workspace, b.Item.Workspace),
			a.Item.Created.Compare(b.Item.Created), cmp.Compare(a.Item.Name, b.Item.Name), cmp.Compare(a.Key, b.Key))
	})
	sessions := make([]launch.Session, len(updates))
	for i, u := range updates {
		sessions[i] = u.Item
	}
	lines := aligned(sessionTable(sessions, width, inMinutes))
	page := cli.Page{Heading: lines[0], Notes: b.notes(), Filling: !b.caughtUp, Alert: b.announce()}
	for i, u := range updates {
		page.Rows = append(page.Rows, cli.Row{Name: u.Key, Detail: lines[i+1]})
	}
	if b.clock.Stop(); slices.ContainsFunc(sessions, func(s launch.Session) bool { return s.Since != nil }) {
		b.clock.Reset(untilOutOfDate(sessions, time.Now()))
	}
	return page
}

func (b *board) notes() (notes []string) {
	if b.message != "" {
		notes = append(notes, b.message)
	}
	notes = append(notes, slices.Sorted(maps.Values(b.offline))...)
	switch {
	case !b.caughtUp:
		notes = append(notes, "connecting")
	case len(b.sessions)+len(b.offline) == 0:
		notes = append(notes, noSessions)
	}
	return notes
}

// announce returns the bell and the notifications for the sessions that have called, and still wait.
func (b *board) announce() (alert string) {
	var waiting []launch.Session
	for _, key := range b.calling {
		if u, found := b.sessions[key]; found && condition(u.Item) != "working" {
			waiting = append(waiting, u.Item)
		}
	}
	if b.calling = nil; len(waiting) == 0 {
		return ""
	}
	slices.SortStableFunc(waiting, byUrgency)
	for i, s := range waiting {
		if rest := len(waiting) - i; i == maxNotifications-1 && rest > 1 {
			alert += cli.Notification(b.getenv, "dl watch", fmt.Sprintf("%d more agents are waiting", rest))
			break
		}
		text := "has ended its turn"
		if s.Activity == "blocked" {
			text = cmp.Or(s.Message, "is waiting for an answer")
		}
		alert += cli.Notification(b.getenv, s.Name+" on "+s.Workspace, text)
	}
	return cli.Bell + alert
}

// inMinutes is roughly without the seconds, which would take a redraw each.
func inMinutes(d time.Duration) string {
	if d < time.Minute {
		return "<1m"
	}
	return roughly(d)
}

// untilOutOfDate returns how long the FOR column of sessions stays as it is. That is
// rounded up to a full minute of the clock, so that any number of them need one redraw a minute.
func untilOutOfDate(sessions []launch.Session, now time.Time) time.Duration {
	soonest := day
	for _, s := range sessions {
		if s.Since != nil {
			lasted := now.Sub(*s.Since)
			unit := max(largestUnit(lasted), time.Minute)
			soonest = min(soonest, max(lasted, 0).Truncate(unit)+unit-lasted)
		}
	}
	return now.Add(soonest + time.Minute - 1).Truncate(time.Minute).Sub(now)
}

// boardUI is a UI whose messages go to a board, from the moment that the table has the terminal.
type boardUI struct {
	launch.UI
	board *board
	taken atomic.Bool
	// terminal is the [launch.Caller]'s.
	terminal sync.RWMutex
}

// takeTerminal waits for the answer to any question of a login. None is asked after that.
func (ui *boardUI) takeTerminal() {
	ui.terminal.Lock()
	ui.taken.Store(true)
	ui.Pause()
}

func (ui *boardUI) Warn(msg string) { ui.Note("warning: " + msg) }

func (ui *boardUI) Note(msg string) {
	if ui.taken.Load() {
		ui.board.say(msg)
	} else {
		ui.UI.Note(msg)
	}
}

func (ui *boardUI) Step(msg string) {
	if !ui.taken.Load() {
		ui.UI.Step(msg)
	}
}

func (ui *boardUI) Progress(msg string) (done func()) {
	if ui.taken.Load() {
		return func() {}
	}
	return ui.UI.Progress(msg)
}
