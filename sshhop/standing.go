package sshhop

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"aid/sshhop/internal/keeper"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
)

// Standing is shared by the hops of a program that only looks on, and stays connected for days. Its
// commands must not keep an ssh-agent forwarded against the user's will, and it would reconnect if they
// were cut off. So [Disconnect] drops its connections that forward one, and those that follow forward none.
//
// The zero value is ready for use, and must be closed.
type Standing struct {
	mu      sync.Mutex
	permits map[string]*agentPermit // by account
}

// Close stops listening for Disconnect.
func (s *Standing) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, permit := range s.permits {
		permit.stopListening()
	}
}

// permitFor returns the permit for the account of c. It has a socket among the keepers', where Disconnect
// finds it. The name sorts ahead of theirs, so that they no longer count its commands as in use.
func (s *Standing) permitFor(c *connector) *agentPermit {
	s.mu.Lock()
	defer s.mu.Unlock()
	if permit := s.permits[c.account()]; permit != nil {
		return permit
	}
	permit := &agentPermit{users: map[*io.Closer]bool{}, stopListening: func() {}}
	if c.opts.RunDir == "" {
		permit.withdrawn = true // Disconnect could not end it
	} else if stop, err := keeper.OnRetire(filepath.Join(c.opts.RunDir, c.rightsPrefix()+"-"+rand.Text()[:15]), permit.withdraw); err != nil {
		permit.withdrawn = true
	} else {
		permit.stopListening = stop
	}
	if s.permits == nil {
		s.permits = map[string]*agentPermit{}
	}
	s.permits[c.account()] = permit
	return permit
}

// agentPermit lets standing hops forward the ssh-agent to one account, until it is withdrawn.
type agentPermit struct {
	stopListening func()

	mu        sync.Mutex // protects the fields below
	withdrawn bool
	users     map[*io.Closer]bool
}

func (p *agentPermit) withdraw() {
	p.mu.Lock()
	p.withdrawn = true
	users := slices.Collect(maps.Keys(p.users))
	p.mu.Unlock()
	for _, user := range users {
		_ = (*user).Close()
	}
}

// isWithdrawn is false if p is nil, as it is for a hop that is not standing.
func (p *agentPermit) isWithdrawn() bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.withdrawn
}

// cover has user closed when the permit is withdrawn, or now if it has been, unless release is called first.
func (p *agentPermit) cover(user io.Closer) (release func()) {
	p.mu.Lock()
	p.users[&user] = true
	withdrawn := p.withdrawn
	p.mu.Unlock()
	if withdrawn {
		_ = user.Close()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.users, &user)
	}
}

// openShared is the keeper's Open. For a standing hop, the wait and the session end with the permit.
func (c *connector) openShared(ctx context.Context, client *keeper.Client, req pool.Request) (*pool.Session, error) {
	if c.permit == nil {
		return client.Open(ctx, req)
	}
	opening, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.permit.cover(canceller(cancel))()
	sh, err := client.Open(opening, req)
	if err != nil {
		if c.permit.isWithdrawn() && ctx.Err() == nil {
			err = transport.ErrLost
		}
		return nil, err
	}
	sh.Session = coveredSession{sh.Session, c.permit.cover(sh.Session)}
	return sh, nil
}

// dialOwn is the route's Dial. For a standing hop, a connection that forwards the ssh-agent ends with the permit.
func (c *connector) dialOwn(ctx context.Context, dialing transport.Dialing) (transport.Conn, error) {
	defer func() { c.own.KnockAt(c.route.KnockTarget()) }() // the dial may find that knocks are barred
	if c.permit.isWithdrawn() {
		return c.route.WithoutAgent().Dial(ctx, dialing)
	}
	conn, err := c.route.Dial(ctx, dialing)
	if err == nil && c.permit != nil {
		release := c.permit.cover(conn)
		go func() {
			<-conn.Done()
			release()
		}()
	}
	return conn, err
}

type canceller context.CancelFunc

func (cancel canceller) Close() error {
	cancel()
	return nil
}

type coveredSession struct {
	transport.Session
	release func()
}

func (s coveredSession) Close() error {
	s.release()
	return s.Session.Close()
}
