package pool

import (
	"context"
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/transport"
)

// Forward is a running forward, in this process or in a keeper.
type Forward interface {
	// Current reports whether its connection still takes new commands.
	Current() bool
	// Lost is closed once its connection has ended.
	Lost() <-chan struct{}
	// Close ends it. This machine's end is free when Close returns.
	Close()
}

// Forward starts f on the connection that a Session named. The forward keeps
// that connection open, even once it is retired, but takes none of its sessions.
// It returns transport.ErrLost if the connection has ended or does not answer.
func (p *Pool) Forward(ctx context.Context, id LinkID, f transport.Forward) (Forward, error) {
	l, err := p.reserveForward(id, f)
	if err != nil {
		return nil, err
	}
	release := func() {
		p.release(l, func() {
			i := slices.Index(l.forwards, f)
			l.forwards = slices.Delete(l.forwards, i, i+1)
		})
	}

	// A kept connection may have died unnoticed, so a slow answer calls for a ping.
	starting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	doubt := time.AfterFunc(Patience, func() {
		if !p.answers(starting, l) {
			giveUp()
		}
	})
	defer doubt.Stop()
	stop, err := l.conn.Forward(starting, f)
	if err != nil {
		if ctx.Err() == nil && (starting.Err() != nil || l.ended()) {
			err = transport.ErrLost
		}
		release()
		return nil, err
	}
	return &linkForward{pool: p, link: l, close: sync.OnceFunc(func() {
		stop()
		release()
	})}, nil
}

// reserveForward notes f on its link. It refuses a second listener on one
// address of the host: a server may allow that for a socket, and the client
// could then not tell whose connections are whose.
func (p *Pool) reserveForward(id LinkID, f transport.Forward) (*link, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.links, func(l *link) bool { return l.id == id })
	if i < 0 {
		return nil, transport.ErrLost
	}
	l := p.links[i]
	if f.Remote && slices.ContainsFunc(l.forwards, func(other transport.Forward) bool { return other.Remote && other.Listen == f.Listen }) {
		return nil, forward.Refused(f)
	}
	l.forwards = append(l.forwards, f)
	return l, nil
}

// linkForward is a Forward on a connection of this process.
type linkForward struct {
	pool  *Pool
	link  *link
	close func()
}

func (f *linkForward) Lost() <-chan struct{} { return f.link.conn.Done() }
func (f *linkForward) Close()                { f.close() }

func (f *linkForward) Current() bool {
	f.pool.mu.Lock()
	defer f.pool.mu.Unlock()
	return !f.link.retired && !f.link.ended()
}
