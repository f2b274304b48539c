package pool

import (
	"context"
	"errors"
	"slices"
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

// reserve returns a link on which it has reserved a slot.
func (o *opening) reserve(ctx context.Context) (*link, error) {
	if o.req.Eager {
		return o.reserveEagerly(ctx)
	}
	return o.reserveOnce(ctx, nil)
}

// reserveOnce waits for room or for the turn to dial, whichever comes first. eager may be nil.
func (o *opening) reserveOnce(ctx context.Context, eager *redial) (*link, error) {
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
			return o.connect(ctx, turn, eager)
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
func (o *opening) connect(ctx context.Context, turn *dialTurn, eager *redial) (*link, error) {
	yield := func() {
		if o.dialing == turn {
			o.dialing = nil
		}
		o.notify()
	}
	var cost loginCost // protected by mu
	dial := o.timedDial(&cost)
	if eager != nil {
		dial = eager.racing(dial)
	}
	// Nobody else should wait for a question on a terminal that they cannot see.
	conn, err := dial(ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		cost.asked = true
		yield()
	})

	o.mu.Lock()
	defer o.mu.Unlock()
	defer yield()
	if err != nil {
		if unreachable(err) && ctx.Err() == nil {
			turn.unreachable = err
		}
		return nil, err
	}
	if o.closed {
		_ = conn.Close()
		return nil, transport.ErrLost
	}
	o.knocker.noteLogin()
	return o.add(conn, cost), nil
}

// timedDial returns the launch's Dial, which now notes in cost how long a successful try took,
// and whether it waited for an approval.
func (o *opening) timedDial(cost *loginCost) Dial {
	return func(ctx context.Context, asking func()) (transport.Conn, error) {
		began := time.Now()
		conn, err := o.dial(transport.OnApproval(ctx, func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			cost.asked = true
		}), asking)
		if err == nil {
			o.mu.Lock()
			defer o.mu.Unlock()
			cost.took = time.Since(began)
		}
		return conn, err
	}
}

func unreachable(err error) bool {
	failure, ok := errors.AsType[*transport.Error](err)
	return ok && failure.Stage == transport.StageNetwork
}
