// Package pool turns connections to one destination into shells that wait for
// a launch. It opens as many connections as the server's session limit calls
// for, notices the ones that die, and can keep shells started ahead of time.
//
// A dl that shares nothing has a Pool of its own. The keeper is a Pool behind a socket.
package pool

import (
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// Options are the same for all connections of a Pool.
type Options struct {
	// NoLogin skips the login probe: sessions already have the right environment.
	NoLogin bool
	// WarmFor is how long after a launch the next one is prepared for.
	WarmFor time.Duration
	// AliveInterval and AliveCount are ssh's keepalive settings, or zero.
	AliveInterval time.Duration
	AliveCount    int64
}

// Request says what a shell is wanted for.
type Request struct {
	Pty bool
	// Control is for a short script about a running command. It needs no login
	// environment, may use a retired connection, and never revives a dead host.
	Control bool
	// Verify first retires each connection that does not answer.
	Verify bool
	// FreshLogin probes the login environment again.
	FreshLogin bool
	// Patient gives slow start-up files longer in that probe.
	Patient bool
	// Watch ends the shell within seconds of the link falling silent.
	Watch bool
	// Eager dials again while an earlier try is still waiting.
	Eager bool
}

// Session is a session in which an sh waits for one script.
type Session struct {
	transport.Session
	Info
}

// Info is what a script for a Session has to know.
type Info struct {
	Nonce shell.Nonce
	Login shell.Login
	// Reused means that the connection and Login are older than the Request.
	Reused bool
	// Link names the connection, so that a forward can share it.
	Link LinkID
}

// Pool is safe for concurrent use.
type Pool struct {
	opts Options

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced when there is news for a waiter
	links    []*link
	dialing  *dialTurn
	spares   []*slot
	want     map[bool]int // spares, by whether they have a pty
	probe    *probe
	lastUsed time.Time
	renewal  *time.Timer
	closed   bool
}

// New returns a Pool with no connection yet.
func New(opts Options) *Pool {
	if opts.AliveInterval == 0 {
		opts.AliveInterval, opts.AliveCount = 15*time.Second, 3
	}
	opts.AliveCount = max(opts.AliveCount, 1)
	return &Pool{opts: opts, changed: make(chan struct{}), want: map[bool]int{}}
}

// Retire closes each connection as soon as no command or forward uses it.
func (p *Pool) Retire() {
	p.mu.Lock()
	links := slices.Clone(p.links)
	p.mu.Unlock()
	for _, l := range links {
		p.retire(l)
	}
}

// Empty reports whether there is no connection, and returns a channel that is
// closed when that may have changed.
func (p *Pool) Empty() (bool, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.links) == 0, p.changed
}

// Close ends every connection now.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	links := slices.Clone(p.links)
	p.mu.Unlock()
	for _, l := range links {
		l.close()
	}
}

// notify wakes those who wait for room. The caller holds mu.
func (p *Pool) notify() {
	close(p.changed)
	p.changed = make(chan struct{})
}
