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
	// newest is when this machine first saw the newest of them.
	newest time.Time
	cancel context.CancelFunc
	over   bool
}

type placeResult struct {
	place  Place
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
	waits, results := map[Place]*placeWait{}, make(chan placeResult)
	start := func(v Visit, newest time.Time) {
		placeCtx, cancel := context.WithCancel(ctx)
		wait := &placeWait{newest: newest, cancel: cancel}
		waits[v.Place] = wait
		waiting.Go(func() {
			waited, err := aw.waitAt(placeCtx, v, !newest.IsZero())
			select {
			case results <- placeResult{v.Place, wait, waited, err}:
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
			// Names cannot show that a session is new, since it may take that of one that has ended.
			newest := seenAt(aw.Machine, p.Address).lastAdded()
			if wait := waits[p.Place]; wait == nil {
				start(visitTo(p, places), newest)
			} else if newest.After(wait.newest) {
				wait.cancel()
				start(visitTo(p, places), newest)
			}
			active = active || !waits[p.Place].over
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
