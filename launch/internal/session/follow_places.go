package session

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"aid/launch/internal/holder"
	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// Places follows the sessions of every place where this machine has had one, or has one later.
// [Places.Follow] tells their changes, and [Places.Wait] waits for one.
type Places struct {
	Machine localhost.Machine
	UI      UI
	// Only, if set, is the one place to follow.
	Only *Route
	// Open calls use with a place's account, or does nothing if the place no longer exists. It must not start a stopped
	// workspace. Without Only it is called for all places at once, so it must not prompt.
	Open func(ctx context.Context, v Visit, use func(*Account) error) error

	// watchFiles, if set, takes the place of watchOwnFiles.
	watchFiles func(context.Context, localhost.Machine, func())
}

// observer hears of the places. Its methods are called one at a time, and an error from one ends the following.
type observer interface {
	// places gives those that are followed from now on.
	places(routes []Route) error
	// sessions gives a place's. The account is nil for a place that is stopped or gone, and so has none.
	sessions(ctx context.Context, at Route, a *Account, s holder.Snapshot) error
	// offline says why a place is. hadSessions means that this machine last saw some there.
	offline(at Route, why error, hadSessions bool) error
	// polling says why all of a place's sessions must be asked.
	polling(at Route, why string)
}

// errNoAnswerYet is why a place is offline while the first try to reach it goes on.
var errNoAnswerYet = errors.New("no answer yet")

// follower is one run over the Places.
type follower struct {
	Places
	pollEvery time.Duration
	// end ends the run with an error.
	end      context.CancelCauseFunc
	visiting sync.WaitGroup

	mu       sync.Mutex // guards the rest
	observer observer
	visits   map[Route]*visit
}

// visit is the following of one place.
type visit struct {
	Visit
	stop context.CancelFunc
	// launched has a value once this machine has used the place again, which is a reason to try it at once.
	launched chan struct{}
	// used is the place's time in the list of places. touched and known are the time and the sessions of its cached listing.
	used, touched time.Time
	known         []Session
}

// follow returns the observer's first error, or that of ctx.
func (p Places) follow(ctx context.Context, pollEvery time.Duration, o observer) error {
	f := &follower{Places: p, pollEvery: pollEvery, observer: o, visits: map[Route]*visit{}}
	defer f.visiting.Wait()
	ctx, f.end = context.WithCancelCause(ctx)
	defer f.end(nil)
	if p.watchFiles == nil {
		p.watchFiles = watchOwnFiles
	}
	read := func() { f.report(ctx, func() error { return f.readPlaces(ctx) }) }
	if read(); ctx.Err() == nil {
		p.watchFiles(ctx, p.Machine, read)
	}
	return context.Cause(ctx)
}

// report runs a call to the observer, unless ctx has ended by the time that its turn comes.
func (f *follower) report(ctx context.Context, call func() error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	if err := call(); err != nil {
		f.end(err)
	}
}

// readPlaces brings the visits in line with this machine's list of places. The caller holds mu.
func (f *follower) readPlaces(ctx context.Context) error {
	known, err := knownPlaces(f.Machine).Read()
	if err != nil && f.Only == nil {
		return err
	}
	wanted := map[Route]knownPlace{}
	if f.Only != nil {
		wanted[*f.Only] = knownPlace{Route: *f.Only}
	}
	for _, p := range known {
		if f.Only == nil {
			wanted[p.Route] = p
		} else if p.Address == f.Only.Address {
			wanted[*f.Only] = p
		}
	}
	for route, v := range f.visits {
		if _, ok := wanted[route]; !ok {
			v.stop()
			delete(f.visits, route)
		}
	}
	for route, p := range wanted {
		listing := filesOf(f.Machine, p.Account).seen()
		touched, seen := listing.touched(), listing.read()
		v := f.visits[route]
		if v == nil {
			p.Route = route
			v = f.start(ctx, visitTo(p, known))
		} else if p.Seen.After(v.used) || !touched.Equal(v.touched) || len(notIn(seen, v.known)) > 0 {
			nudge(v.launched)
		}
		v.used, v.touched, v.known = p.Seen, touched, seen
	}
	return f.observer.places(slices.Collect(maps.Keys(f.visits)))
}

func (f *follower) start(ctx context.Context, to Visit) *visit {
	ctx, stop := context.WithCancel(ctx)
	v := &visit{Visit: to, stop: stop, launched: make(chan struct{}, 1)}
	f.visits[to.Route] = v
	f.visiting.Go(func() { f.keepTrying(ctx, v) })
	return v
}

// keepTrying follows a place until ctx ends. One that is stopped, or that refuses the login, is left alone
// until a launch has reached it: to ask again and again could get this machine banned there.
func (f *follower) keepTrying(ctx context.Context, v *visit) {
	answered := func() {}
	if f.Only == nil { // otherwise the user may be at a prompt
		answered = f.offlineAfter(ctx, v, slowSurveyWait, errNoAnswerYet)
	}
	for ctx.Err() == nil {
		reached := false
		err := f.Open(ctx, v.Visit, func(a *Account) error {
			if a.stream == nil {
				return nil
			}
			reached = true
			return f.stay(ctx, v, a, answered)
		})
		answered()
		f.report(ctx, func() error {
			if err != nil {
				return f.observer.offline(v.Route, err, len(v.known) > 0)
			}
			return f.observer.sessions(ctx, v.Route, nil, holder.Snapshot{Whole: true})
		})
		var again <-chan time.Time
		if reached || sshhop.Dropped(err) {
			again = time.After(retryPlaceAfter)
		}
		select {
		case <-again:
		case <-v.launched:
		case <-ctx.Done():
		}
	}
}

// stay follows an account through any number of drops, and returns only with an error. It calls answered before each report.
func (f *follower) stay(ctx context.Context, v *visit, a *Account, answered func()) error {
	defer func() { answered() }()
	for inOutage := false; ; {
		began, told := time.Now(), false
		err := a.follow(ctx, f.pollEvery, func(s holder.Snapshot) error {
			answered()
			told, inOutage = true, false
			f.report(ctx, func() error { return f.observer.sessions(ctx, v.Route, a, s) })
			return ctx.Err()
		}, func(why string) {
			f.report(ctx, func() error { f.observer.polling(v.Route, why); return nil })
		})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case sshhop.Dropped(err):
			// A link that is back at once, as after sshd's ChannelTimeout, is not worth a word.
			if !inOutage {
				answered()
				answered, inOutage = f.offlineAfter(ctx, v, outageGrace, err), true
			}
			if err := a.reconnect(ctx); err != nil {
				return err
			}
		case !told || !errors.Is(err, holder.ErrFeedEnded):
			return err
		}
		sleep(ctx, time.Until(began.Add(restartFeedAfter)))
	}
}

// offlineAfter reports a place as offline after a while, unless callOff is called first.
func (f *follower) offlineAfter(ctx context.Context, v *visit, wait time.Duration, why error) (callOff func()) {
	ctx, cancel := context.WithCancel(ctx)
	f.visiting.Go(func() {
		sleep(ctx, wait)
		f.report(ctx, func() error { return f.observer.offline(v.Route, why, len(v.known) > 0) })
	})
	return cancel
}
