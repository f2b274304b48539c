// Package link is a TCP proxy on loopback that fails as networks do, and counts round trips.
package link

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Link carries connections to one target.
type Link struct {
	listener net.Listener
	target   func() string

	carried atomic.Int64

	mu      sync.Mutex
	changed *sync.Cond
	state   state
	delay   time.Duration
	flows   map[*flow]bool
	trips   trips
}

type state int

const (
	up state = iota
	silent
	oneWay
	down
)

// A flow is one connection. Link.mu guards stranded.
type flow struct {
	client, server *net.TCPConn
	stranded       bool
}

// Start listens on a free port. It asks target for an address at each connection.
func Start(target func() string) (*Link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &Link{listener: listener, target: target, flows: map[*flow]bool{}}
	l.changed = sync.NewCond(&l.mu)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(client.(*net.TCPConn))
		}
	}()
	return l, nil
}

// Port is the port that the link listens on.
func (l *Link) Port() int { return l.listener.Addr().(*net.TCPAddr).Port }

// Carried returns how many bytes have entered the link, either way, since it was last asked.
func (l *Link) Carried() int64 { return l.carried.Swap(0) }

// Delay gives the link this round-trip time.
func (l *Link) Delay(roundTrip time.Duration) { l.change(func() { l.delay = roundTrip / 2 }) }

// Silence holds back all bytes, on new connections too, until Up.
func (l *Link) Silence() { l.change(func() { l.state = silent }) }

// OneWay holds back the bytes to the server until Up. Unlike Silence, it cannot cut the server's output in the middle of a frame.
func (l *Link) OneWay() { l.change(func() { l.state = oneWay }) }

// Down resets every connection, and each new one until Up.
func (l *Link) Down() {
	l.change(func() { l.state = down })
	l.Reset()
}

// Up undoes Silence, OneWay, Down and Allow.
func (l *Link) Up() { l.change(func() { l.state, l.trips.last = up, 0 }) }

// Strand silences the open connections until Revive, as a laptop's sleep does.
// New connections are not affected.
func (l *Link) Strand() { l.setStranded(true) }

// Revive undoes Strand. The bytes that were held back arrive.
func (l *Link) Revive() { l.setStranded(false) }

func (l *Link) setStranded(stranded bool) {
	l.change(func() {
		for f := range l.flows {
			f.stranded = stranded
		}
	})
}

// Reset resets the open connections at both ends.
func (l *Link) Reset() {
	l.change(func() {
		for f := range l.flows {
			reset(f.client)
			reset(f.server)
		}
		clear(l.flows)
	})
}

// Close ends the link and its connections.
func (l *Link) Close() {
	l.listener.Close()
	l.Down()
}

func (l *Link) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	l.changed.Broadcast()
}

func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0) // fails only if it is closed already
	conn.Close()
}

func (l *Link) isDown() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state == down
}

func (l *Link) carry(client *net.TCPConn) {
	defer reset(client)
	if l.isDown() {
		return // the server hears nothing of it
	}
	server, err := net.Dial("tcp", l.target())
	if err != nil {
		return
	}
	defer server.Close()
	f := &flow{client: client, server: server.(*net.TCPConn)}
	var admitted bool
	l.change(func() {
		if admitted = l.state != down; admitted {
			l.flows[f] = true
		}
	})
	if !admitted {
		return
	}
	var both sync.WaitGroup
	both.Go(func() { l.pump(f, f.server, f.client) })
	both.Go(func() { l.pump(f, f.client, f.server) })
	both.Wait()
	client.Close()
	l.change(func() { delete(l.flows, f) })
}

// pump reads ahead of its writes, so that a delay does not limit throughput.
func (l *Link) pump(f *flow, to, from *net.TCPConn) {
	toServer := to == f.server
	type chunk struct {
		data []byte
		read time.Time
		trip int
	}
	chunks := make(chan chunk, 256)
	go func() {
		defer close(chunks)
		buf := make([]byte, 64<<10)
		for {
			n, err := from.Read(buf)
			if err != nil {
				return
			}
			l.carried.Add(int64(n))
			chunks <- chunk{bytes.Clone(buf[:n]), time.Now(), l.enter(toServer, n)}
		}
	}()
	for c := range chunks {
		time.Sleep(time.Until(c.read.Add(l.passable(f, toServer, c.trip))))
		l.leave(toServer, c.trip)
		if _, err := to.Write(c.data); err != nil {
			from.Close()
		}
	}
	l.passable(f, toServer, 0)
	_ = to.CloseWrite() // fails only if that end has gone too
}

// passable waits until the bytes of a trip may pass or f is reset, and returns the delay.
func (l *Link) passable(f *flow, toServer bool, trip int) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.flows[f] && (f.stranded || l.state == silent || l.state == oneWay && toServer || l.trips.exceeds(trip)) {
		l.changed.Wait()
	}
	return l.delay
}
