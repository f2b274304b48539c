package knock

import (
	"context"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// network is one server in memory, which is out of reach for a while.
type network struct {
	back time.Time
	// away is what a dial does until then.
	away func(context.Context) (net.Conn, error)
	// unknown is what a look-up gives until then, or nil.
	unknown error

	lookUps, reached atomic.Int64
}

func (n *network) knocker() *knocker { return &knocker{lookUp: n.lookUp, dial: n.dial} }

func (n *network) lookUp(context.Context, string, string) ([]netip.Addr, error) {
	if n.lookUps.Add(1); n.unknown != nil && time.Now().Before(n.back) {
		return nil, n.unknown
	}
	return []netip.Addr{netip.MustParseAddr("192.0.2.1")}, nil
}

func (n *network) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	if time.Now().Before(n.back) {
		return n.away(ctx)
	}
	n.reached.Add(1)
	return served(func(conn net.Conn) { _, _ = io.WriteString(conn, "SSH-2.0-test\r\n") }), nil
}

// served returns a connection whose far end reads the greeting, calls then, and hangs up.
func served(then func(net.Conn)) net.Conn {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		_, _ = io.ReadFull(far, make([]byte, len(greeting)))
		then(far)
	}()
	return near
}

func TestUntil(t *testing.T) {
	const outage = time.Minute + 50*time.Millisecond
	const seldom, often = int64(outage/lookUpEvery) + 2, int64(outage/knockEvery) + 2
	refused := func(context.Context) (net.Conn, error) { return nil, syscall.ECONNREFUSED }
	lost := func(ctx context.Context) (net.Conn, error) { <-ctx.Done(); return nil, ctx.Err() }
	hungUp := func(context.Context) (net.Conn, error) { return served(func(net.Conn) {}), nil }
	mute := func(context.Context) (net.Conn, error) {
		return served(func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }), nil
	}
	for name, c := range map[string]struct {
		network *network
		late    time.Duration
		lookUps int64
	}{
		"refused":             {&network{away: refused}, knockEvery, seldom},
		"lost":                {&network{away: lost}, knockEvery, seldom},
		"accepted and closed": {&network{away: hungUp}, slowKnockEvery, seldom},
		"accepted and mute":   {&network{away: mute}, answerWait, seldom},
		"no name server":      {&network{unknown: &net.DNSError{IsTemporary: true}}, knockEvery, often},
		"no such name":        {&network{unknown: &net.DNSError{IsNotFound: true}}, lookUpEvery, seldom},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := c.network
				n.back = time.Now().Add(outage)
				answered := n.knocker().until(t.Context())
				if late := time.Since(n.back); !answered || late < 0 || late > c.late {
					t.Errorf("answered: %v, %v after the return; want within %v", answered, late, c.late)
				}
				if reached, lookUps := n.reached.Load(), n.lookUps.Load(); reached != 1 || lookUps > c.lookUps {
					t.Errorf("%d connections and %d look-ups, want 1 and at most %d", reached, lookUps, c.lookUps)
				}
			})
		})
	}
}

func TestServerThatHangsUpIsTriedLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tries atomic.Int64
		n := &network{back: time.Now().Add(time.Hour), away: func(context.Context) (net.Conn, error) {
			tries.Add(1)
			return served(func(net.Conn) {}), nil
		}}
		n.knocker().until(t.Context())
		if most := maxQuickHangUps + int64(time.Hour/slowKnockEvery); tries.Load() > most {
			t.Errorf("%d connections in an hour, want at most %d", tries.Load(), most)
		}
	})
}

func TestUntilEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{back: time.Now().Add(time.Hour), unknown: &net.DNSError{}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if n.knocker().until(ctx) {
			t.Error("it reports an answer")
		}
	})
}
