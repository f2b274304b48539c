package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aid/sshhop/internal/transport"
)

// Dial makes a connection on behalf of one launch. It calls asking before each
// question to the user.
type Dial func(ctx context.Context, asking func()) (transport.Conn, error)

// dialTurn lets one launch dial at a time, as sshd throttles new connections.
type dialTurn struct {
	unreachable error // a network failure, which the waiting launches share rather than repeat
}

// reserve returns a link on which it has reserved a slot. It waits for room or
// for the turn to dial, whichever comes first.
func (o *opening) reserve(ctx context.Context) (*link, error) {
	var awaited *dialTurn
	var patience <-chan time.Time
	if o.req.Control {
		patience = time.After(controlPatience)
	}
	for {
		o.mu.Lock()
		i := slices.IndexFunc(o.links, o.fits)
		switch {
		case i >= 0:
			l := o.links[i]
			l.used++
			o.mu.Unlock()
			return l, nil
		case o.closed, o.req.Control && !slices.ContainsFunc(o.links, func(l *link) bool { return !l.ended() }):
			o.mu.Unlock()
			return nil, transport.ErrLost
		case awaited != nil && awaited.unreachable != nil:
			o.mu.Unlock()
			return nil, awaited.unreachable
		case o.dialing == nil && patience == nil:
			turn := &dialTurn{}
			o.dialing = turn
			o.mu.Unlock()
			return o.connect(ctx, turn)
		}
		awaited = o.dialing
		changed := o.changed
		o.mu.Unlock()
		select {
		case <-changed:
		case <-patience:
			patience = nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (o *opening) fits(l *link) bool {
	if o.req.Control {
		return l.used < l.limit && !l.ended()
	}
	return l.room() > 0
}

// connect dials, and passes the turn on when the dial ends or asks a question.
func (o *opening) connect(ctx context.Context, turn *dialTurn) (*link, error) {
	yield := func() {
		if o.dialing == turn {
			o.dialing = nil
		}
		o.notify()
	}
	dial := o.dial
	if o.req.Eager {
		dial = dial.eagerly
	}
	// Nobody else should wait for a question on a terminal that they cannot see.
	conn, err := dial(ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		yield()
	})

	o.mu.Lock()
	defer o.mu.Unlock()
	defer yield()
	if err != nil {
		if failure, ok := errors.AsType[*transport.Error](err); ok && failure.Stage == transport.StageNetwork && ctx.Err() == nil {
			turn.unreachable = err
		}
		return nil, err
	}
	if o.closed {
		_ = conn.Close()
		return nil, transport.ErrLost
	}
	return o.add(conn), nil
}

// eagerly adds a try every so often, because one that began while the network
// was away may not notice its return. The first to ask, succeed or fail decides.
func (dial Dial) eagerly(ctx context.Context, asking func()) (transport.Conn, error) {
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
	for id := int64(1); ; id++ {
		if leader.Load() == 0 {
			tries.Go(func() {
				try, cancel := context.WithCancel(ctx)
				defer cancel()
				stopCancel := context.AfterFunc(race, cancel)
				leads := func() bool { return leader.CompareAndSwap(0, id) || leader.Load() == id }
				conn, err := dial(try, func() {
					if !leads() {
						cancel()
						return
					}
					stopCancel()
					endRace()
					asking()
				})
				if leads() {
					decided <- result{conn, err}
				} else if err == nil {
					_ = conn.Close()
				}
			})
		}
		select {
		case r := <-decided:
			return r.conn, r.err
		case <-tick.C:
		}
	}
}
