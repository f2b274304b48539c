package session

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder"
	"aid/launch/internal/localhost"
)

var errRefused = errors.New("refused")

// world is some places whose sessions and links a test changes. It needs synctest.
type world struct {
	t       *testing.T
	machine localhost.Machine
	ui      *fakeHost

	mu     sync.Mutex // guards the rest
	places map[string]*fakePlace
	// changed is closed, and replaced, at each step.
	changed chan struct{}
}

type fakePlace struct {
	driver
	world    *world
	sessions []Session
	// err is how the place fails.
	err                error
	stopped, noProgram bool
	logins             int
}

func newWorld(t *testing.T) *world {
	return &world{t: t, machine: testMachine(t), ui: &fakeHost{t: t}, places: map[string]*fakePlace{}, changed: make(chan struct{})}
}

// look returns a place as it is now, and a channel that tells when that may change.
func (w *world) look(address string, change func(*fakePlace)) (fakePlace, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.places[address] == nil {
		w.places[address] = &fakePlace{world: w}
	}
	if change != nil {
		change(w.places[address])
	}
	now := *w.places[address]
	now.sessions = slices.Clone(now.sessions)
	return now, w.changed
}

// play runs steps that are separated by ";". Each is a time to pass, or a place and what happens there.
func (w *world) play(steps string) {
	for step := range strings.SplitSeq(steps, ";") {
		words := strings.Fields(step)
		if len(words) == 0 {
			continue
		}
		if pause, err := time.ParseDuration(words[0]); err == nil {
			time.Sleep(pause)
		} else {
			time.Sleep(time.Millisecond)
			w.look(words[0], func(p *fakePlace) {
				for _, word := range words[1:] {
					w.apply(words[0], p, word)
				}
				close(w.changed)
				w.changed = make(chan struct{})
			})
		}
		synctest.Wait()
	}
}

func (w *world) apply(address string, p *fakePlace, word string) {
	switch name, state, _ := strings.Cut(word, "="); word {
	case "used":
		useAt(w.t, w.machine, address)
	case "attached":
		filesOf(w.machine, "me@"+address).seen().touch()
	case "forgotten":
		if err := ForgetPlaces(w.t.Context(), w.machine, []string{"me@" + address}); err != nil {
			w.t.Error(err)
		}
	case "had-one":
		filesOf(w.machine, "me@"+address).seen().update(func([]Session) []Session { return []Session{working("old")} })
	case "down", "refuses", "up":
		p.err, p.stopped = map[string]error{"down": errDropped, "refuses": errRefused}[word], false
	case "stopped":
		p.stopped = true
	case "no-program":
		p.noProgram = true
	default:
		p.sessions = slices.DeleteFunc(p.sessions, func(s Session) bool { return s.Name == name })
		if state != "" {
			p.sessions = append(p.sessions, sessionThat(name, state))
		}
	}
}

// sessionThat has just come to that state.
func sessionThat(name, state string) Session {
	s, known := map[string]Session{
		"works": working(name), "blocks": blocked(name), "ends-turn": idle(name), "rests": idle(name),
	}[state]
	if known {
		s.Change, s.Doing.Since = activity.Kind(state), time.Now()
		return s
	}
	if screen, ok := strings.CutPrefix(state, "shows:"); ok {
		return showing(name, screen)
	}
	if doing, ok := strings.CutPrefix(state, "old:"); ok {
		s = idle(name)
		s.Doing.Activity, s.Doing.Since = agents.Activity(doing), time.Now()
		return s
	}
	return map[string]Session{"ended": ended(name), "lost": lost(name), "frozen": inState(name, holder.Running), "anew": namesake(working(name))}[state]
}

func (p *fakePlace) Survey(context.Context, holder.Set, string) ([]Session, error) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	return slices.Clone(p.sessions), p.err
}

func (w *world) open(_ context.Context, v Visit, use func(*Account) error) error {
	var place *fakePlace
	if now, _ := w.look(v.Address, func(p *fakePlace) { place, p.logins = p, p.logins+1 }); now.err != nil || now.stopped {
		return now.err
	}
	a := w.ui.open(w.machine, v.Address)
	a.id, a.driver = "me@"+v.Address, place
	a.seen.file = a.files().seen()
	each := func(ctx context.Context, see func(fakePlace) (done bool, _ error)) error {
		for {
			now, changed := w.look(v.Address, nil)
			if done, err := see(now); done || err != nil {
				return err
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	a.stream = func(ctx context.Context, tell func(holder.Snapshot) error) error {
		return each(ctx, func(now fakePlace) (bool, error) {
			if now.noProgram {
				return true, &holder.UnavailableError{Why: "no program"}
			} else if now.err != nil {
				return true, errDropped
			}
			return false, tell(holder.Snapshot{Sessions: now.sessions, Whole: true})
		})
	}
	a.reconnect = func(ctx context.Context) error {
		return each(ctx, func(now fakePlace) (bool, error) {
			if errors.Is(now.err, errDropped) {
				return false, nil
			}
			return true, now.err
		})
	}
	return use(a)
}

// run plays before, starts follow, plays after, and ends follow if that still runs.
func (w *world) run(before, after, only string, follow func(context.Context, Places)) {
	places := Places{Machine: w.machine, UI: w.ui, Open: w.open, watchFiles: func(ctx context.Context, _ localhost.Machine, changed func()) {
		for ctx.Err() == nil {
			_, next := w.look("", nil)
			changed()
			select {
			case <-next:
			case <-ctx.Done():
			}
		}
	}}
	if only != "" {
		places.Only = &Route{Address: only}
	}
	w.play(before)
	ctx, cancel := context.WithCancel(w.t.Context())
	var following sync.WaitGroup
	following.Go(func() { follow(ctx, places) })
	w.play("1ms;" + after + ";1m")
	cancel()
	following.Wait()
}

func describeUpdate(u Update) string {
	item := u.Item.Name + ":" + u.Item.Activity
	if u.Item.State != "running" {
		item = u.Item.Name + ":" + u.Item.State
	}
	if u.NeedsUser {
		item += "!"
	}
	return map[UpdateKind]string{
		Appeared: "+" + item, Changed: item, Gone: "-" + u.Item.Name, CaughtUp: "|",
		Offline: u.Workspace + "-offline", Online: u.Workspace + "-back", Forgotten: u.Workspace + "-forgotten",
	}[u.Kind]
}

func TestFollow(t *testing.T) {
	for _, c := range []struct {
		name, before, after, want, only, note string
		logins                                int
	}{
		{name: "no place yet", after: "box used a=blocks", want: "| +a:blocked!"},
		{name: "each change once", before: "box used a=blocks", after: "box; box a=blocks; box a=works; box a=ends-turn; box a=rests; box a=ended; box a=",
			want: "+a:blocked | a:blocked! a:working a:idle! a:idle a:ended -a"},
		{name: "a place with none stays watched", before: "box used", after: "1h; box a=works", want: "| +a:working", logins: 1},
		{name: "a short drop", before: "box used a=blocks", after: "box down; 1s; box up", want: "+a:blocked |"},
		{name: "nothing happens offline", before: "box used a=blocks", after: "box down; 1h; box up", want: "+a:blocked | box-offline box-back"},
		{name: "a whole turn offline", before: "box used a=ends-turn", after: "box down; 1h; box a=works; box a=ends-turn; box up",
			want: "+a:idle | box-offline box-back a:idle!"},
		{name: "a namesake offline", before: "box used a=rests", after: "box down; 1h; box a=anew; box up", want: "+a:idle | box-offline box-back -a +a:working"},
		{name: "offline at the start", before: "box used down a=blocks", after: "1m; box up", want: "box-offline | box-back +a:blocked!"},
		{name: "a refusal is not repeated", before: "box used refuses", after: "1h", want: "box-offline |", logins: 1},
		{name: "until a launch logs in", before: "box used refuses a=works", after: "1h; box up used", want: "box-offline | box-back +a:working", logins: 2},
		{name: "or an attach", before: "box used had-one refuses a=works", after: "box up attached", want: "box-offline | box-back +a:working", logins: 2},
		{name: "a stopped workspace", before: "box used stopped", after: "1h; box up used a=works", want: "| +a:working", logins: 2},
		{name: "forgotten", before: "box used a=works", after: "box forgotten; box a=blocks", want: "+a:working | -a"},
		{name: "forgotten while offline", before: "box used down", after: "box forgotten; 1h", want: "box-offline | box-forgotten", logins: 1},
		{name: "frozen and thawed", before: "box used a=blocks", after: "box a=frozen; box a=works", want: "+a:blocked | a:working"},
		{name: "two ways to one account", before: "box used a=works", after: "alias used a=works", want: "+a:working |"},
		{name: "an older holder", before: "box used a=old:unknown", after: "box a=old:idle; box a=old:idle; box a=old:blocked; box a=lost",
			want: "+a:unknown | a:idle a:idle! a:blocked! a:lost"},
		{name: "tmux", before: "box used a=shows:busy", after: "box a=shows:>; 1m; box a=shows:ok?", want: "+a:working | a:idle! a:blocked!",
			note: "tmux holds session a and reports no changes, so dl looks at box every 2s, and may miss a short turn"},
		{name: "no program", before: "box used no-program", after: "box a=blocks", want: "| +a:blocked!",
			note: "no program, so dl looks at box every 2s, and may miss a short turn"},
		{name: "only one", before: "other used b=works; box a=works", only: "box", after: "box forgotten a=blocks", want: "+a:working | a:blocked!"},
		{name: "the only one refuses", before: "box refuses", only: "box", want: "refused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t)
				var got []string
				w.run(c.before, c.after, c.only, func(ctx context.Context, p Places) {
					err := p.Follow(ctx, func(u Update) error {
						got = append(got, describeUpdate(u))
						return nil
					})
					if !errors.Is(err, context.Canceled) {
						got = append(got, err.Error())
					}
				})
				wantEqual(t, "updates", strings.Join(got, " "), c.want)
				wantEqual(t, "notes", strings.Join(w.ui.notes, "\n"), c.note)
				if box, _ := w.look("box", nil); c.logins != 0 && box.logins != c.logins {
					t.Errorf("%d logins, want %d", box.logins, c.logins)
				}
			})
		})
	}
}

func TestWaitForAny(t *testing.T) {
	const busy = "busy used z=works;"
	for _, c := range []struct {
		name, before, after, want, only, note string
		events                                []Event
	}{
		{name: "no place", want: "1: no session runs"},
		{name: "none runs", before: "box used a=lost", want: "1: no session runs"},
		{name: "a question comes first", before: "box used a=ended b=rests c=blocks", want: "c blocked."},
		{name: "idle comes before ended", before: "box used a=ended b=rests", want: "b idle."},
		{name: "only what was asked for", before: "box used a=rests b=ended", after: "box a=blocks", events: []Event{Blocked}, want: "a blocked."},
		{name: "none is left", before: "box used a=works", after: "box a=ended", events: []Event{Blocked}, want: "1: no session runs"},
		{name: "removed", before: "box used a=works", after: "box a=", want: "a ended and removed."},
		{name: "a new session in a place with none", before: busy + "box used", after: "box a=ended", want: "a ended."},
		{name: "a new place", before: busy, after: "box used a=blocks", want: "a blocked."},
		{name: "the last place is forgotten", before: busy, after: "busy forgotten", want: "1: no session runs"},
		{name: "offline, with a session", before: "box used had-one down", after: "1m; box up a=ends-turn", want: "a idle.",
			note: "cannot reach box, and will keep trying: lost the connection"},
		{name: "offline, with none", before: "box used down", want: "1: no session runs", note: "cannot watch the sessions of box: lost the connection"},
		{name: "refused, until a launch logs in", before: busy + "box used refuses a=blocks", after: "1m; box up used", want: "a blocked.",
			note: "cannot watch the sessions of box: refused"},
		{name: "the only one is down at the start", before: "box used had-one down", only: "box", want: "255: lost the connection"},
		{name: "the only one drops", before: "box a=works", only: "box", after: "box down; 1m; box up a=blocks", want: "a blocked.",
			note: "cannot reach box, and will keep trying: lost the connection"},
		{name: "the only one cannot return", before: "box a=works", only: "box", after: "box down; box refuses", want: "255: refused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t)
				w.run(c.before, c.after, c.only, func(ctx context.Context, p Places) {
					wantPrefix(t, describeWaited(p.Wait(ctx, Wait{For: c.events})), c.want)
				})
				wantEqual(t, "notes", strings.Join(w.ui.notes, "\n"), c.note)
			})
		})
	}
}
