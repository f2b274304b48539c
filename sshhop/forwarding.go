package sshhop

import (
	"context"
	"sync"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
)

// Forwarding is a forward that [Hop.Forward] started. It goes down with its
// connection and comes up again on the next one, until it ends.
type Forwarding struct {
	spec transport.Forward
	// required marks a forward of Options: no command starts without it.
	required bool
	// unreached is given the reason for each connection that does not reach the target.
	unreached func(reason string)

	life   context.Context //nolint:containedctx // it is the forward's lifetime
	cancel context.CancelCauseFunc
	done   chan struct{}

	// turn is held while the forward starts or stops. It is a channel so that a
	// context can end the wait for it.
	turn chan struct{}

	mu      sync.Mutex   // protects running and link; to change them, hold turn as well
	running pool.Forward // nil while it is down
	link    pool.LinkID
}

// forwardStarter starts a forward on a connection.
type forwardStarter func(context.Context, pool.LinkID, transport.Forward) (pool.Forward, error)

func newForwarding(ctx context.Context, spec transport.Forward, required bool, unreached func(string)) *Forwarding {
	life, cancel := context.WithCancelCause(ctx)
	f := &Forwarding{
		spec: spec, required: required, unreached: unreached,
		life: life, cancel: cancel, done: make(chan struct{}), turn: make(chan struct{}, 1),
	}
	context.AfterFunc(life, func() {
		f.stopIf(func(pool.Forward) bool { return true })
		close(f.done)
	})
	return f
}

// Done is closed once the forward has ended for good, and its address on this
// machine is free.
func (f *Forwarding) Done() <-chan struct{} { return f.done }

// Err says why the forward ended, and is nil until then. It is the context's
// error, or an *Error if the forward could not come back after a drop.
func (f *Forwarding) Err() error { return context.Cause(f.life) }

// Lost is closed once the connection that carries the forward now has ended.
// It is for a caller that runs no command, and so would not hear of a drop.
// After [Hop.Reconnect], call Lost again.
func (f *Forwarding) Lost() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.running == nil {
		down := make(chan struct{})
		close(down)
		return down
	}
	return f.running.Lost()
}

// start brings the forward up on link, unless it is up on a connection in use.
func (f *Forwarding) start(ctx context.Context, link pool.LinkID, start forwardStarter) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.life, cancel)()
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := f.Err(); err != nil {
		return err
	}
	if f.running != nil && (f.link == link || f.running.Current()) {
		return nil
	}
	f.replace(nil, "")
	running, err := start(transport.OnForwardFailure(ctx, f.unreached), link, f.spec)
	if err == nil {
		f.replace(running, link)
	}
	return err
}

// stopIf takes the forward down if it is up and matches. It can be started again.
func (f *Forwarding) stopIf(match func(pool.Forward) bool) {
	f.turn <- struct{}{}
	defer func() { <-f.turn }()
	if f.running != nil && match(f.running) {
		f.replace(nil, "")
	}
}

// replace closes the running forward, if any, and notes the next. The caller holds turn.
func (f *Forwarding) replace(next pool.Forward, link pool.LinkID) {
	if f.running != nil {
		f.running.Close()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.running, f.link = next, link
}

// end ends the forward for good, and waits for that.
func (f *Forwarding) end(cause error) {
	f.cancel(cause)
	<-f.done
}

func (f *Forwarding) ended() bool { return isClosed(f.done) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// refusedByHost reports whether err is the host's refusal to listen. What an
// earlier connection left bound there may be the cause.
func (f *Forwarding) refusedByHost(err error) bool {
	return f.spec.Remote && stageOf(err) == transport.StageForward
}
