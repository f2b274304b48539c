package session

import (
	"context"
	"errors"
	"sync"
	"time"

	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// Anywhere waits for a session in any place where this machine has had one.
type Anywhere struct {
	Machine localhost.Machine
	UI      UI
	// Wait waits at one place. It is called for all places at once, so it must not prompt.
	Wait func(context.Context, Visit) (Waited, error)
}

// placeWait is the wait at one place, for the sessions that were known there when it began.
type placeWait struct {
	known []Session
	// used is when this machine had last started or attached to one of them.
	used   time.Time
	cancel context.CancelFunc
	over   bool
}

// isOutdatedBy reports whether the wait must begin again: the place has a new session, or a
// launch has reached it since the wait there gave up.
func (w *placeWait) isOutdatedBy(next *placeWait) bool {
	return len(notIn(next.known, w.known)) > 0 || w.over && next.used.After(w.used)
}

type placeResult struct {
	place  Route
	wait   *placeWait
	waited Waited
	err    error
}

// Run returns the first session that fits. It also takes in the sessions that this
// machine starts meanwhile. A place that cannot be reached is tried again, for as
// long as a session is known to be there.
func (aw Anywhere) Run(ctx context.Context) (Waited, error) {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	waits, results := map[Route]*placeWait{}, make(chan placeResult)
	start := func(v Visit, wait *placeWait) {
		placeCtx, cancel := context.WithCancel(ctx)
		wait.cancel, waits[v.Route] = cancel, wait
		waiting.Go(func() {
			waited, err := aw.waitAt(placeCtx, v, len(wait.known) > 0)
			select {
			case results <- placeResult{v.Route, wait, waited, err}:
			case <-placeCtx.Done():
			}
		})
	}

	for tick := time.Tick(newSessionsEvery); ; {
		places, err := knownPlaces(aw.Machine).Read()
		if err != nil {
			return Waited{}, err
		}
		active := false
		for _, p := range places {
			next := &placeWait{known: filesOf(aw.Machine, p.Account).seen().read(), used: p.Seen}
			if wait := waits[p.Route]; wait == nil {
				start(visitTo(p, places), next)
			} else if wait.isOutdatedBy(next) {
				wait.cancel()
				start(visitTo(p, places), next)
			}
			active = active || !waits[p.Route].over
		}
		if !active {
			return Waited{}, ErrNoneRuns
		}
		select {
		case r := <-results:
			if r.err == nil {
				return r.waited, nil
			}
			if r.wait.over = true; !errors.Is(r.err, ErrNoneRuns) && !errors.Is(r.err, context.Canceled) {
				aw.UI.Warn("cannot watch the sessions of " + r.place.Address + ": " + r.err.Error())
			}
		case <-tick:
		case <-ctx.Done():
			return Waited{}, ctx.Err()
		}
	}
}

// waitAt waits at one place. If persist is set, it outlasts a network that is down at the start.
func (aw Anywhere) waitAt(ctx context.Context, v Visit, persist bool) (Waited, error) {
	for warned := false; ; warned = true {
		waited, err := aw.Wait(ctx, v)
		if err != nil && ctx.Err() != nil {
			return waited, ctx.Err()
		}
		if !persist || !sshhop.Dropped(err) {
			return waited, err
		}
		if !warned {
			aw.UI.Warn("cannot reach " + v.Address + ", and will keep trying: " + err.Error())
		}
		select {
		case <-time.After(retryPlaceAfter):
		case <-ctx.Done():
		}
	}
}
