// Package mirror decides when dl sync pushes and pulls, and what it says when it cannot. [Run] does no I/O of its own: [Pair] does that.
package mirror

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Sides is a checkout and its copy.
type Sides interface {
	// WatchHere and WatchThere call changed once they are watching, and then after each change. They
	// return only with an error. WatchThere's is the one that tells of a dropped link.
	WatchHere(ctx context.Context, changed func()) error
	WatchThere(ctx context.Context, changed func()) error
	// Push and Pull change nothing if they fail. Push reports whether it has held back for an agent's turn.
	Push(ctx context.Context) (inTurn bool, err error)
	Pull(ctx context.Context) error
	// AwaitTurns returns once no agent in the copy is in a turn.
	AwaitTurns(ctx context.Context) error
	// Dropped reports whether err is that of a lost link, and Reconnect waits until that is back.
	Dropped(err error) bool
	Reconnect(ctx context.Context) error
}

// Listener is told how the sync stands.
type Listener interface {
	// Current is called when both sides are first current, and again after each pause or drop.
	Current()
	// Paused is called once for each reason, until the sides are current again.
	Paused(why error)
}

// A transfer that has failed is tried again after each change, and also after a delay that doubles between these.
const (
	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
)

// Run keeps both sides current, until ctx ends or one of them cannot be watched.
func Run(ctx context.Context, sides Sides, listener Listener) error {
	said := map[string]bool{}
	for {
		m := mirror{Sides: sides, listener: listener, said: said}
		err := m.runConnected(ctx)
		if ctx.Err() != nil || !sides.Dropped(err) {
			return err
		}
		if err := sides.Reconnect(ctx); err != nil {
			return err
		}
	}
}

// mirror is a sync for as long as one link lasts.
type mirror struct {
	Sides
	listener Listener
	// toPush and toPull mean that a side may have changes which the other lacks.
	toPush, toPull bool
	// inTurn means that the push waits for an agent.
	inTurn bool
	// retry is the delay before the next try, or 0 if the last round has succeeded.
	retry time.Duration
	// current means that the listener has been told so, and said has the reasons for a pause that it has been given.
	current bool
	said    map[string]bool
}

// signal holds one call until it is received.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) take() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

func (m *mirror) runConnected(ctx context.Context) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	here, there, turnEnded := make(signal, 1), make(signal, 1), make(signal, 1)
	helpers.Go(func() { stop(m.WatchHere(ctx, here.raise)) })
	helpers.Go(func() { stop(m.WatchThere(ctx, there.raise)) })
	// What changes after the first round must be noticed.
	for _, watching := range []signal{here, there} {
		select {
		case <-watching:
		case <-ctx.Done():
		}
	}
	for m.toPush, m.toPull = true, true; ctx.Err() == nil; {
		m.toPush, m.toPull = here.take() || m.toPush, there.take() || m.toPull
		waited := m.inTurn
		err := m.round(ctx)
		if m.Dropped(err) {
			stop(err)
		}
		if ctx.Err() != nil {
			break
		}
		if m.inTurn && !waited {
			helpers.Go(func() {
				if err := m.AwaitTurns(ctx); err != nil {
					stop(err)
				}
				turnEnded.raise()
			})
		}
		var retry <-chan time.Time
		if m.report(err); err != nil {
			retry = time.After(m.retry)
		}
		select {
		case <-here:
			m.toPush = true
		case <-there:
			m.toPull = true
		case <-turnEnded:
			m.inTurn = false
		case <-retry:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// round pushes and pulls as is due. The push comes first, since a pull follows the agent to another
// branch only if this side has nothing new. If both fail, the pull's reason is the one to act on.
func (m *mirror) round(ctx context.Context) error {
	var pushErr, pullErr error
	if m.toPush && !m.inTurn {
		m.inTurn, pushErr = m.Push(ctx)
		m.toPush = m.inTurn || pushErr != nil
	}
	if (m.toPull || pushErr != nil) && !m.Dropped(pushErr) {
		pullErr = m.Pull(ctx)
		m.toPull = pullErr != nil
	}
	return cmp.Or(pullErr, pushErr)
}

// report tells the listener how a round has ended. A first failure is not worth saying, nor is the first with a
// new reason during a pause: a file may have been saved in the middle of the round.
func (m *mirror) report(err error) {
	if err != nil && m.retry > firstRetry && !m.said[err.Error()] {
		m.retry = 0
	}
	failedBefore := m.retry > 0
	switch m.retry = min(max(2*m.retry, firstRetry), lastRetry); {
	case err == nil:
		if m.retry = 0; !m.current && !m.toPush {
			m.current = true
			clear(m.said)
			m.listener.Current()
		}
	case failedBefore && !m.said[err.Error()]:
		m.current, m.said[err.Error()] = false, true
		m.listener.Paused(err)
	}
}
