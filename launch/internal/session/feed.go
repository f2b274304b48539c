package session

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"aid/agents"
	"aid/launch/internal/holder"
	"aid/sshhop"
)

// UpdateKind says what an Update tells.
type UpdateKind int

// The kinds.
const (
	// Appeared is a session that has not been told of before.
	Appeared UpdateKind = iota
	// Changed is a session whose Item differs from the one told last.
	Changed
	// Gone is a session that has been deleted, or whose place has been forgotten. Its Item is the one told last.
	Gone
	// Offline is a place that cannot be reached. Its sessions stand as they were told last.
	Offline
	// Online is a place that was Offline and is back. What has changed there meanwhile follows.
	Online
	// Forgotten is a place that was Offline and is no longer followed.
	Forgotten
	// CaughtUp comes once, when each place known at the start has told its sessions or is Offline.
	CaughtUp
)

// Update is one thing that has happened to the sessions that are followed.
type Update struct {
	Kind UpdateKind
	// Workspace is the place's address. It is empty for CaughtUp.
	Workspace string
	// Key identifies the session among all that are followed. A new session may have the name of an old one.
	Key  string
	Item Item
	// Route is the way to the session's place.
	Route Route
	// NeedsUser means that the agent has just blocked or ended a turn. It is never set for what a place had at the start.
	NeedsUser bool
	// Err is why the place is Offline.
	Err error
}

// Follow calls tell with each session, and then with each change, in order and one at a time.
// It returns when ctx ends or tell fails, or if the Only place refuses at the start.
func (p Places) Follow(ctx context.Context, tell func(Update) error) error {
	return p.follow(ctx, watchPollEvery, newTeller(p.UI, p.Only != nil, tell))
}

// teller is the observer that turns snapshots into Updates, by comparing each with what it has told.
type teller struct {
	ui   UI
	only bool
	tell func(Update) error
	// err is the first of tell's.
	err error
	// told are the sessions as they were told last, by key.
	told map[string]toldSession
	// states is nil until the first places are given.
	states   map[Route]*placeState
	caughtUp bool
}

type toldSession struct {
	Session
	update Update
}

type placeState struct {
	// starting is set until a place that was known at the start has told all its sessions, or is offline.
	starting bool
	offline  bool
	// noted is set once the user knows that the place is polled.
	noted bool
}

func newTeller(ui UI, only bool, tell func(Update) error) *teller {
	return &teller{ui: ui, only: only, tell: tell, told: map[string]toldSession{}}
}

func (t *teller) say(u Update) {
	if t.err == nil {
		t.err = t.tell(u)
	}
}

// finish tells CaughtUp if that is due, and returns the first error.
func (t *teller) finish() error {
	if !t.caughtUp && !slices.ContainsFunc(slices.Collect(maps.Values(t.states)), func(p *placeState) bool { return p.starting }) {
		t.caughtUp = true
		t.say(Update{Kind: CaughtUp})
	}
	return t.err
}

func (t *teller) places(routes []Route) error {
	before := t.states
	t.states = map[Route]*placeState{}
	for _, route := range routes {
		t.states[route] = cmp.Or(before[route], &placeState{starting: before == nil})
	}
	for route, state := range before {
		if t.states[route] != nil {
			continue
		}
		t.dropAllBut(route, nil)
		if state.offline {
			t.say(Update{Kind: Forgotten, Workspace: route.Address, Route: route})
		}
	}
	return t.finish()
}

func (t *teller) offline(at Route, why error, _ bool) error {
	state := t.states[at]
	if t.only && state.starting && !sshhop.Dropped(why) {
		return why
	}
	if !state.offline {
		t.say(Update{Kind: Offline, Workspace: at.Address, Route: at, Err: why})
	}
	state.starting, state.offline = false, true
	return t.finish()
}

func (t *teller) polling(at Route, why string) {
	if state := t.states[at]; !state.noted {
		state.noted = true
		t.ui.Note(why + ", so dl looks at " + at.Address + " every " + watchPollEvery.String() + ", and may miss a short turn")
	}
}

func (t *teller) sessions(_ context.Context, at Route, a *Account, snapshot holder.Snapshot) error {
	state := t.states[at]
	if state.offline {
		state.offline = false
		t.say(Update{Kind: Online, Workspace: at.Address, Route: at})
	}
	// A session goes before one that has taken its name comes.
	if snapshot.Whole {
		t.dropAllBut(at, snapshot.Sessions)
	}
	for _, s := range snapshot.Sessions {
		if a.isPolled(s) {
			t.polling(at, s.HeldBy+" holds session "+s.Name+" and reports no changes")
		}
		t.session(at, a, a.withActivity(s), state.starting)
	}
	state.starting = state.starting && !snapshot.Whole
	return t.finish()
}

// keyOf is a session's id. One whose record cannot be read has none.
func keyOf(at Route, s Session) string { return cmp.Or(s.ID, at.Address+" "+s.Name) }

func (t *teller) session(at Route, a *Account, s Session, quietly bool) {
	key := keyOf(at, s)
	old, known := t.told[key]
	switch {
	case known && old.update.Route != at:
		return // two addresses may lead to one account
	case known && s.State == holder.Running && s.Doing.Activity == agents.Unknown && s.Doing.Since.IsZero() && !a.isPolled(s):
		// A frozen holder has given no answer, which is no change.
		s.Doing, s.Attached = old.Doing, old.Attached
	case known && s.State == old.State && s.Doing.Activity == agents.Unknown && old.Doing.Activity == agents.Unknown:
		s.Doing.Since = old.Doing.Since // it begins anew with the command
	}
	u := Update{Kind: Appeared, Workspace: at.Address, Key: key, Item: a.listed(s).Item(), Route: at}
	if known {
		if u.Kind = Changed; sameItem(old.update.Item, u.Item) {
			return
		}
	}
	t.told[key] = toldSession{s, u}
	u.NeedsUser = !quietly && needsUser(old.Session, s)
	t.say(u)
}

// sameItem leaves out the checkout, which is no part of an item's JSON.
func sameItem(a, b Item) bool {
	a.Checkout = b.Checkout
	return reflect.DeepEqual(a, b)
}

// needsUser reports whether a session has blocked or ended a turn since it was as before. That is the zero value for a new one.
func needsUser(before, now Session) bool {
	switch {
	case now.Doing.Reading == before.Doing.Reading && now.Doing.Since.Equal(before.Doing.Since):
		return false
	case now.Change != "":
		return now.Change.NeedsUser()
	}
	// tmux and older holders do not say what kind of change it was.
	wasUp := before.Doing.Activity != "" && before.Doing.Activity != agents.Unknown
	return now.Doing.Activity == agents.Blocked || now.Doing.Activity == agents.Idle && wasUp
}

// dropAllBut tells that the sessions of a place are gone, other than those that are left.
func (t *teller) dropAllBut(at Route, left []Session) {
	for _, key := range slices.Sorted(maps.Keys(t.told)) {
		if u := t.told[key].update; u.Route == at && !slices.ContainsFunc(left, func(s Session) bool { return keyOf(at, s) == key }) {
			delete(t.told, key)
			u.Kind = Gone
			t.say(u)
		}
	}
}
