package pool

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/transport"
)

// sessionsPerLink leaves two of sshd's ten for control sessions and for pings.
const sessionsPerLink = 8

// LinkID names a connection. It is random, so that no other pool takes it for one of its own.
type LinkID string

// link is a connection. Pool.mu protects the fields that change.
type link struct {
	id    LinkID
	conn  transport.Conn
	born  time.Time
	login loginCost
	close func()
	// givenUp is set once its watched sessions should move to another link. Its error is
	// ErrLost after the whole wait, and nil if the link was given up sooner.
	givenUp *outcome

	used     int                 // slots reserved
	open     int                 // slots that the server has granted
	limit    int                 // the most that it grants
	served   bool                // it has granted one
	forwards []transport.Forward // running or starting
	// retired means that it takes no new launch, and ends with its last one.
	retired bool
	ptyWay  ptyWay // how a session gets a whole terminal here, as far as is known
	// onlyLine means that the host has rejected another command than transport.Line.
	onlyLine bool

	sleep sleepDetector
	slept bool // the machine has slept, and no launch has checked the link since
}

// add takes in a new connection with one slot reserved. The caller holds mu.
func (p *Pool) add(conn transport.Conn, login loginCost) *link {
	l := &link{id: LinkID(rand.Text()), conn: conn, born: time.Now(), used: 1, limit: sessionsPerLink + 1}
	l.login, l.givenUp, l.sleep = login, newOutcome(), p.newSleepDetector(p.opts.AliveInterval)
	l.close = sync.OnceFunc(func() {
		_ = conn.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.links = slices.DeleteFunc(p.links, func(other *link) bool { return other == l })
		p.notify()
	})
	p.links = append(p.links, l)
	go p.keepAlive(l)
	return l
}

// room is how many more launches l can take.
func (l *link) room() int {
	if l.retired || l.ended() {
		return 0
	}
	return min(l.limit, sessionsPerLink) - l.used
}

// idle reports whether l carries no session and no forward.
func (l *link) idle() bool { return l.used == 0 && len(l.forwards) == 0 }

func (l *link) ping(ctx context.Context, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return l.conn.Ping(ctx) == nil
}

func (l *link) ended() bool { return isClosed(l.conn.Done()) }

// keepAlive pings l, and closes it after too many misses. It counts misses
// rather than time, so that a suspended dl keeps its link.
func (p *Pool) keepAlive(l *link) {
	tick := time.NewTicker(p.opts.AliveInterval)
	defer tick.Stop()
	for missed := int64(0); missed < p.opts.AliveCount && !l.ended(); {
		select {
		case <-l.conn.Done():
		case <-tick.C:
			p.sleptOn(l) // the detector needs regular looks; the next launch acts on them
			missed++
			if l.ping(context.Background(), p.opts.AliveInterval) {
				missed = 0
			}
		}
	}
	p.retire(l)
	l.close()
}

// answers pings l, and retires it if nothing comes back. Its running commands
// are left alone, since the network may only be slow.
func (p *Pool) answers(ctx context.Context, l *link) bool {
	if l.ping(ctx, pingWait) || ctx.Err() != nil {
		return true
	}
	p.retire(l)
	return false
}

// retire keeps new launches off l, and closes it now if it is idle.
func (p *Pool) retire(l *link) {
	p.mu.Lock()
	l.retired = true
	p.dropSpares(func(s *slot) bool { return s.link == l })
	if p.probe != nil && p.probe.slot.link == l {
		p.probe = nil // the host may have changed with its link
	}
	idle := l.idle()
	p.notify()
	p.mu.Unlock()
	if idle {
		l.close()
	}
}

func (p *Pool) releaseSlot(l *link) { p.release(l, func() { l.used-- }) }

// release calls giveBack with mu held, and closes l if it is retired and now idle.
func (p *Pool) release(l *link, giveBack func()) {
	p.mu.Lock()
	giveBack()
	idle := l.idle() && l.retired
	p.notify()
	p.mu.Unlock()
	if idle {
		l.close()
	}
}

// age is the time since then by the wall clock, as the monotonic one stops while a laptop sleeps.
func age(since time.Time) time.Duration { return time.Since(since.Round(0)) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
