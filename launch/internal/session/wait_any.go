package session

import (
	"cmp"
	"context"
	"errors"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/sshhop"
)

// ErrNoneRuns ends a wait for any session once none is left that could fit.
var ErrNoneRuns = fault.New(fault.Failed, "no session runs, so there is nothing to wait for").WithHint("--detach starts one")

var errFound = errors.New("a session fits")

// Wait returns the first session that fits, which may be one that starts meanwhile. A place
// that cannot be reached is tried again, for as long as a session is known to be there.
func (p Places) Wait(ctx context.Context, w Wait) (Waited, error) {
	waiting := &anyWaiter{Places: p, wait: w}
	if err := p.follow(ctx, waitPollEvery, waiting); !errors.Is(err, errFound) {
		return Waited{}, err
	}
	return waiting.found, nil
}

// anyWaiter is the observer that looks for a session which fits.
type anyWaiter struct {
	Places
	wait  Wait
	at    map[Route]*placeWait
	found Waited
}

// placeWait is the wait at one place.
type placeWait struct {
	// waiter is nil until the place has been reached.
	waiter *waiter
	// hopeless is set while no session there could come to fit, and warned once the user knows that it is offline.
	hopeless, warned bool
}

func (w *anyWaiter) places(routes []Route) error {
	before := w.at
	w.at = map[Route]*placeWait{}
	for _, route := range routes {
		w.at[route] = cmp.Or(before[route], &placeWait{})
	}
	return w.checkHope()
}

func (w *anyWaiter) checkHope() error {
	for _, place := range w.at {
		if !place.hopeless {
			return nil
		}
	}
	return ErrNoneRuns
}

func (*anyWaiter) polling(Route, string) {} // the waiter has its own note

func (w *anyWaiter) offline(at Route, why error, hadSessions bool) error {
	place := w.at[at]
	if place.waiter != nil {
		hadSessions = len(place.waiter.watched) > 0
	}
	keepsTrying := sshhop.Dropped(why) && hadSessions
	switch {
	case errors.Is(why, errNoAnswerYet):
		return nil
	case w.Only != nil && (place.waiter == nil || !keepsTrying):
		return why
	case place.warned:
	case keepsTrying:
		w.UI.Warn("cannot reach " + at.Address + ", and will keep trying: " + why.Error())
	default:
		w.UI.Warn("cannot watch the sessions of " + at.Address + ": " + why.Error())
	}
	if place.hopeless, place.warned = !keepsTrying, true; place.hopeless {
		place.waiter = nil
	}
	return w.checkHope()
}

func (w *anyWaiter) sessions(ctx context.Context, at Route, a *Account, s holder.Snapshot) error {
	place := w.at[at]
	switch {
	case a == nil:
		*place = placeWait{hopeless: true}
		return w.checkHope()
	case !s.Whole:
		return nil
	case place.waiter == nil:
		place.waiter = a.newWaiter(w.wait)
	}
	place.waiter.account, place.warned = a, false
	found, err := place.waiter.judge(s.Sessions)
	if place.hopeless = errors.Is(err, ErrNoneRuns); place.hopeless {
		return w.checkHope()
	} else if err != nil || found.Event == "" {
		return err
	}
	w.found, err = place.waiter.complete(ctx, found)
	return cmp.Or(err, errFound)
}
