package pool

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"aid/sshhop/internal/transport"
)

// redial is an Eager request's wait for a destination that has been away. Logins
// are tried seldom, since each may cost a process here and a place in sshd's queue.
// Knocks fill the time between them, and an answer to one causes a try at once.
type redial struct {
	knocker  *knocker
	knocking *knocking // nil until a try has failed or stalled, and while no knock is allowed
}

// reserveEagerly is reserve for an Eager request. If there is an address to knock at, it
// goes on trying for as long as the destination cannot be reached.
func (o *opening) reserveEagerly(ctx context.Context) (*link, error) {
	r := &redial{knocker: &o.knocker}
	defer r.stopKnocking()
	for pause := FirstRetryAfter; ; pause = min(2*pause, LastRetryAfter) {
		due := time.After(pause)
		l, err := o.reserveOnce(ctx, r)
		if !unreachable(err) || !o.knocker.hasTarget() {
			return l, err
		}
		if report, ok := ctx.Value(retryKey{}).(func(string)); ok {
			report("not back yet: " + err.Error())
		}
		r.startKnocking()
		select {
		case <-due:
		case <-r.answered():
			r.stopKnocking()
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, err
		}
	}
}

type retryKey struct{}

// OnRetry returns a context with which Open reports each failure after which it tries again.
func OnRetry(ctx context.Context, report func(step string)) context.Context {
	return context.WithValue(ctx, retryKey{}, report)
}

// startKnocking reports whether knocks are now under way.
func (r *redial) startKnocking() bool {
	if r.knocking == nil {
		r.knocking = r.knocker.join()
	}
	return r.knocking != nil
}

func (r *redial) stopKnocking() {
	if r.knocking != nil {
		r.knocker.leave(r.knocking)
		r.knocking = nil
	}
}

// answered is closed once the knocks are answered. It is nil if there are none.
func (r *redial) answered() <-chan struct{} {
	if r.knocking == nil {
		return nil
	}
	return r.knocking.answered
}

// racing returns a Dial that races tries of dial.
func (r *redial) racing(dial Dial) Dial {
	return func(ctx context.Context, asking func()) (transport.Conn, error) { return r.race(ctx, dial, asking) }
}

// race dials, and adds further tries, because one that began while the network was
// away may not notice its return. The first to need the user, succeed or fail decides.
func (r *redial) race(ctx context.Context, dial Dial, asking func()) (transport.Conn, error) {
	type result struct {
		conn transport.Conn
		err  error
	}
	var (
		tries   sync.WaitGroup
		leader  atomic.Int64
		decided = make(chan result, 1)
	)
	race, endRace := context.WithCancel(ctx)
	defer tries.Wait()
	defer endRace()
	tick := time.NewTicker(redialEvery)
	defer tick.Stop()
	for id, due := int64(1), true; ; id++ {
		if due && leader.Load() == 0 {
			tries.Go(func() {
				try, cancel := context.WithCancel(ctx)
				defer cancel()
				stopCancel := context.AfterFunc(race, cancel)
				leads := func() bool { return leader.CompareAndSwap(0, id) || leader.Load() == id }
				// Only one try may trouble the user, so that ends the others.
				needsUser := func() {
					if !leads() {
						cancel()
						return
					}
					stopCancel()
					endRace()
				}
				conn, err := dial(transport.OnApproval(try, needsUser), func() {
					if needsUser(); leads() {
						asking()
					}
				})
				if leads() {
					decided <- result{conn, err}
				} else if err == nil {
					_ = conn.Close()
				}
			})
		}
		select {
		case first := <-decided:
			return first.conn, first.err
		case <-tick.C:
			due = leader.Load() == 0 && !r.startKnocking()
		case <-r.answered():
			r.stopKnocking()
			tick.Reset(redialEvery)
			due = true
		}
	}
}
