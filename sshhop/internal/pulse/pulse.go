// Package pulse lets a ping wait for any sign of life, not only for its own answer, and records
// how long answers take.
package pulse

import (
	"context"
	"sync/atomic"

	"aid/sshhop/internal/transport"
)

// Pulse wakes the pings that wait on one connection. Its zero value is ready for use.
type Pulse struct{ next atomic.Pointer[chan struct{}] }

// Beat notes that the far end was heard. It is cheap when nobody waits.
func (p *Pulse) Beat() {
	if c := p.next.Swap(nil); c != nil {
		close(*c)
	}
}

// Await calls provoke, which must not block, and waits for a Beat. It returns
// transport.ErrLost if lost is closed first.
func (p *Pulse) Await(ctx context.Context, lost <-chan struct{}, provoke func()) error {
	var beat *chan struct{}
	for beat == nil {
		p.next.CompareAndSwap(nil, new(make(chan struct{})))
		beat = p.next.Load()
	}
	provoke()
	select {
	case <-*beat:
		return nil
	case <-lost:
		return transport.ErrLost
	case <-ctx.Done():
		return ctx.Err()
	}
}
