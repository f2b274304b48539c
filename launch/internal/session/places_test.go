package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/localhost"
)

// useAt records that the account of that address has just been used.
func useAt(t *testing.T, m localhost.Machine, addresses ...string) {
	err := knownPlaces(m).Update(t.Context(), func(places *[]knownPlace) error {
		for _, address := range addresses {
			*places = slices.DeleteFunc(*places, func(p knownPlace) bool { return p.Address == address })
			*places = append(*places, knownPlace{Account: "me@" + address, Route: Route{Address: address}, Seen: time.Now().UTC()})
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestSurvey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ui := testMachine(t), &fakeHost{t: t}
		useAt(t, m, "web", "alias-of-web", "api", "empty", "down", "silent", "slow", "busy", "stuck")
		time.Sleep(2 * forgetEmptyAfter)
		useAt(t, m, "starting")
		listed, err := Survey{
			Machine: m, UI: ui,
			Slow: func(v Visit) bool { return v.Address == "slow" },
			Ask: func(ctx context.Context, v Visit, answering func()) ([]Listed, error) {
				switch v.Address {
				case "busy":
					answering()
					time.Sleep(busySurveyWait - time.Second)
				case "stuck":
					answering()
					<-ctx.Done()
				case "empty", "starting":
					return nil, nil
				case "down":
					return nil, errors.New("refused")
				case "silent", "slow":
					time.Sleep(surveyWait + time.Second)
				}
				if ctx.Err() != nil {
					return nil, ctx.Err()
				}
				return []Listed{{Session: idle(strings.TrimPrefix(v.Address, "alias-of-")), Address: v.Address}}, nil
			},
		}.Run(t.Context())
		var got []string
		for _, s := range listed {
			got = append(got, s.Address)
		}
		wantEqual(t, "listed", strings.Join(got, " "), "api busy slow web")
		if err == nil || err.Error() != "the list lacks the sessions of down, silent, stuck" {
			t.Errorf("got %v, want it to name the places that did not answer", err)
		}
		wantEqual(t, "warnings", strings.Join(ui.notes, "\n"), "cannot list the sessions of down: refused\n"+
			"cannot list the sessions of silent: no answer within 3s; dl ps silent waits longer\n"+
			"cannot list the sessions of stuck: no answer within 25s; dl ps stuck waits longer")
		for address, want := range map[string]bool{"web": true, "down": true, "silent": true, "starting": true, "empty": false} {
			if got := MayHaveStarted(m, address); got != want {
				t.Errorf("%s is still known: got %v", address, got)
			}
		}
	})
}

func TestOnlyThePlacesUsedLastKeepTheirConnections(t *testing.T) {
	var places []knownPlace
	for _, age := range []int{1, 7, 2, 3, 6, 4, 5} {
		places = append(places, knownPlace{Seen: time.Unix(int64(100-age), 0)})
	}
	var kept []bool
	for _, p := range places {
		kept = append(kept, visitTo(p, places).Keep)
	}
	wantEqual(t, "kept", fmt.Sprint(kept), "[true false true true false true true]")
}

func TestWaitAnywhere(t *testing.T) {
	var (
		forever = errors.New("the wait goes on")
		refused = errors.New("refused")
	)
	start := func(s Session) func(*testing.T, *seenCache, localhost.Machine) {
		return func(_ *testing.T, box *seenCache, _ localhost.Machine) { box.replace([]Session{s}) }
	}
	for _, c := range []struct {
		name string
		// known is what this machine has seen on box. results are those of each wait there; nil is a session that fits.
		known   []Session
		results []error
		// busy adds a place whose session never fits.
		busy          bool
		meanwhile     func(*testing.T, *seenCache, localhost.Machine)
		want, warning string
	}{
		{name: "one fits", results: []error{nil}, busy: true, want: "box"},
		{name: "none runs", results: []error{ErrNoneRuns}, want: "1: no session runs"},
		{name: "a new session", known: []Session{working("a")}, results: []error{forever, nil}, meanwhile: start(working("b")), want: "box"},
		{name: "a new session with an old name", known: []Session{working("a")}, results: []error{forever, nil},
			meanwhile: start(namesake(working("a"))), want: "box"},
		{name: "a new session that ends at once", results: []error{ErrNoneRuns, nil}, busy: true, meanwhile: start(ended("a")), want: "box"},
		// Beginning again would miss the end.
		{name: "an end is nothing new", known: []Session{working("a"), working("b")}, results: []error{forever},
			meanwhile: start(ended("a")), want: "255: context deadline exceeded"},
		{name: "a new place", results: []error{forever}, want: "new",
			meanwhile: func(t *testing.T, _ *seenCache, m localhost.Machine) { useAt(t, m, "new") }},
		{name: "offline, with a session", known: []Session{working("a")}, results: []error{errDropped, errDropped, nil}, want: "box",
			warning: "cannot reach box, and will keep trying: lost the connection"},
		{name: "offline, with none", results: []error{errDropped}, want: "1: no session runs", warning: "cannot watch the sessions of box: lost the connection"},
		{name: "refused, until a launch logs in", known: []Session{working("a")}, results: []error{refused, nil}, busy: true, want: "box",
			meanwhile: func(t *testing.T, _ *seenCache, m localhost.Machine) { useAt(t, m, "box") }, warning: "cannot watch the sessions of box: refused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, ui := newAccount(t)
				m := a.opts.Machine
				a.seen.replace(c.known)
				if useAt(t, m, "box"); c.busy {
					useAt(t, m, "busy")
				}
				if c.meanwhile != nil {
					time.AfterFunc(2500*time.Millisecond, func() { c.meanwhile(t, &a.seen, m) })
				}
				ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
				defer cancel()
				var waits atomic.Int32
				waited, err := Anywhere{Machine: m, UI: ui, Wait: func(ctx context.Context, v Visit) (_ Waited, err error) {
					if v.Address == "box" {
						err = c.results[min(int(waits.Add(1)), len(c.results))-1]
					}
					if v.Address == "busy" || errors.Is(err, forever) {
						<-ctx.Done()
						err = ctx.Err()
					}
					return Waited{Listed: Listed{Address: v.Address}}, err
				}}.Run(ctx)
				wantPrefix(t, outcome(waited.Address, err), c.want)
				wantEqual(t, "waits on box", fmt.Sprint(waits.Load()), fmt.Sprint(len(c.results)))
				if ctx.Err() == nil {
					wantEqual(t, "warnings", strings.Join(ui.notes, "\n"), c.warning)
				}
			})
		})
	}
}
