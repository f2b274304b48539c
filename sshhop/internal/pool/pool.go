// Package pool turns connections to one destination into sessions in which an sh
// waits for a script. A dl that shares nothing has a Pool of its own, and the
// keeper is a Pool behind a socket.
//
// A connection is called a link, and goes through these steps:
//
//  1. Open dials one when no link has room. Launches take turns to dial.
//  2. It carries up to eight launches, or fewer once the server has refused a
//     session, and any number of forwards.
//  3. It is retired when it misses a ping, grows old, is left over from a burst
//     or loses its host key's trust, or on request. It then takes no new launch,
//     but what runs on it goes on, since the network may only be slow.
//  4. It is closed when it is retired and idle, when its keepalives go
//     unanswered, or with the Pool.
//
// A session's place on a link is called a slot. A slot is reserved, then opened
// on the server, then ready once its sh waits; closing it gives the place back.
// A spare is a slot that is started ahead of a launch. A probe is a slot that
// reads the login environment, which launches share. Both run the user's start-up
// files, so only a launch ever causes one: nothing is renewed on a timer.
package pool

import (
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/knock"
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

// Request says what a session is wanted for.
type Request struct {
	Pty bool
	// Control is for a short script about a running command. It needs no login
	// environment, may use a retired connection, and never revives a dead host.
	Control bool
	// Verify first retires each connection that does not answer.
	Verify bool
	// Unproven is for a server that may have a forced command, which must run only once. The
	// probe gets no head start, and no other session starts until the probe's has answered.
	Unproven bool
	// FreshLogin probes the login environment again.
	FreshLogin bool
	// OwnLogin is for a login shell, which reads the start-up files itself. No probe
	// runs them for it, so only the ClaimDir of its Login can be relied on.
	OwnLogin bool
	// Watch ends the session within seconds of the link falling silent. Until Session.Started
	// is called it waits longer, since a start that goes unheard cannot be taken up again.
	Watch bool
	// Eager is for a destination that has been away. It dials again while an earlier try is
	// still waiting. After [Pool.KnockAt] it also waits for as long as the network fails.
	Eager bool
}

// Session is an SSH session in which an sh waits for one script.
type Session struct {
	transport.Session
	Info
	// Learn is the [Pool.Learn] of a keeper, or nil.
	Learn func(piece string)
	// Started tells the pool that the script has started its command. See Request.Watch.
	Started func()
}

// Info is what a script for a Session has to know.
type Info struct {
	Nonce shell.Nonce
	Login shell.Login
	// Reused means that the connection and Login are older than the Request.
	Reused bool
	// Link names the connection, so that a forward can share it.
	Link LinkID
	// Library identifies the pieces of shell code that the sh has run already.
	Library []string
}

// Pool holds the connections to one destination. It is safe for concurrent use.
type Pool struct {
	opts    Options
	knocker knocker
	// wallClock and networks read this machine's state. Tests replace them.
	wallClock func() time.Time
	networks  func() knock.Networks

	// mu protects the fields below, and those fields of each link that change.
	mu         sync.Mutex
	changed    chan struct{} // closed and replaced whenever a waiter should look again
	links      []*link
	dialing    *dialTurn // the dial under way, or nil
	spares     []*slot
	want       map[bool]int // how many spares to keep, by whether they have a pty
	probe      *probe       // the latest reading of the login environment, or nil
	lender     *lender      // nil unless Lend is at work
	library    library
	lastUsed   time.Time
	tidying    *time.Timer // runs tidy; nil if that is not due
	refreshing bool        // refresh is due or under way
	closed     bool
}

// New returns a Pool with no connection yet.
func New(opts Options) *Pool {
	if opts.AliveInterval == 0 {
		opts.AliveInterval, opts.AliveCount = defaultAliveInterval, defaultAliveCount
	}
	opts.AliveCount = max(opts.AliveCount, 1)
	return &Pool{opts: opts, wallClock: wallClock, networks: knock.CurrentNetworks, changed: make(chan struct{}), want: map[bool]int{}}
}

// Retire closes each connection as soon as no command or forward uses it. It ends [Pool.Lend].
func (p *Pool) Retire() {
	p.mu.Lock()
	links := slices.Clone(p.links)
	p.mu.Unlock()
	for _, l := range links {
		p.retire(l)
	}
	p.stopLending()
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
	if p.tidying != nil {
		p.tidying.Stop()
	}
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
