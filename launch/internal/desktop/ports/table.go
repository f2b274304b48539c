// Package ports holds the forwards that one launch makes on behalf of its workspace:
// for links, for logins, and for the ports that [Table.Watch] finds there.
//
// The workspace is not trusted, so every forward listens on loopback, on a port
// from 1024 up, and only [MaxForwards] of them run at once.
package ports

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"aid/sshhop"
)

const (
	// MaxForwards is how many ports one launch may have forwarded at once.
	MaxForwards = 20
	// lowestPort is the first port that a forward may listen on.
	lowestPort = 1024
	// maxConnections ends a loop. If the workspace shares this machine's loopback, a forward
	// to the same port leads to itself, and one connection would make others without end.
	maxConnections = 200
	// sparePortTries is how many spare ports are tried, since one may be free for IPv4 only.
	sparePortTries = 5
)

// The reasons for which a Table refuses a port. Each reads as the end of a note.
var (
	ErrTaken      = errors.New("it is taken on this machine")
	ErrPrivileged = fmt.Errorf("it is below %d", lowestPort)
	ErrFull       = fmt.Errorf("%d ports are forwarded already", MaxForwards)
)

// Target is a port on the workspace's loopback.
type Target struct {
	// Addr is a loopback address, or zero for whatever localhost is there.
	Addr netip.Addr
	Port uint16
}

func (t Target) String() string {
	host := "localhost"
	if t.Addr.IsValid() {
		host = t.Addr.String()
	}
	return net.JoinHostPort(host, strconv.Itoa(int(t.Port)))
}

// serves reports whether a forward to t will do for one who asks for other. Two
// loopback addresses may have different servers on the same port.
func (t Target) serves(other Target) bool {
	isLocalhost := other.Addr == ipv4Loopback || other.Addr == netip.IPv6Loopback()
	return t.Port == other.Port && (t.Addr == other.Addr || !other.Addr.IsValid() || !t.Addr.IsValid() && isLocalhost)
}

// Forwarding is what a Table needs of an [sshhop.Forwarding].
type Forwarding interface {
	// Done is closed once the forward has ended and its address is free.
	Done() <-chan struct{}
}

// Table is the forwards of one launch. Those who ask for the same port share one
// forward, which ends when the last of them lets go. It is safe for concurrent use.
type Table struct {
	start   func(context.Context, sshhop.Forward) (Forwarding, error)
	skipped skipNotes

	mu       sync.Mutex // protects forwards and their leases, and is held while one starts or ends
	forwards []*forward
}

// NewTable returns an empty Table. start is [sshhop.Hop.Forward], and note tells the
// user of a port that [Table.Watch] has skipped.
func NewTable[F Forwarding](start func(context.Context, sshhop.Forward) (F, error), note func(string)) *Table {
	return &Table{
		start:   func(ctx context.Context, f sshhop.Forward) (Forwarding, error) { return start(ctx, f) },
		skipped: skipNotes{note: note},
	}
}

// Lease is one user's share of a forward.
type Lease struct {
	// Port is where the forward listens on this machine.
	Port uint16
	// Release gives up the share before its context ends. It may be called more than once.
	Release func()
}

// SamePort forwards the port of the same number on this machine to a target, until ctx ends.
func (t *Table) SamePort(ctx context.Context, to Target) (Lease, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.find(func(f *forward) bool { return f.local == to.Port && f.to.Port == to.Port }); f != nil {
		return t.lease(ctx, f), nil
	}
	return t.add(ctx, to.Port, to)
}

// AnyPort is like SamePort, but takes a spare port if that one cannot be had.
func (t *Table) AnyPort(ctx context.Context, to Target) (Lease, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.find(func(f *forward) bool { return f.to.serves(to) }); f != nil {
		return t.lease(ctx, f), nil
	}
	lease, err := t.add(ctx, to.Port, to)
	for try := 0; try < sparePortTries && (errors.Is(err, ErrTaken) || errors.Is(err, ErrPrivileged)); try++ {
		var spare uint16
		if spare, err = tryBind(netip.AddrPortFrom(ipv4Loopback, 0)); err == nil {
			lease, err = t.add(ctx, spare, to)
		}
	}
	return lease, err
}

// listensOn reports whether one of the forwards has that port on this machine.
func (t *Table) listensOn(port uint16) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.find(func(f *forward) bool { return f.local == port }) != nil
}

// find returns a running forward that matches, or nil. It first drops those that
// could not come back after a reconnect: their ports now lead to something else.
func (t *Table) find(match func(*forward) bool) *forward {
	for _, f := range slices.Clone(t.forwards) {
		if f.broken() {
			t.remove(f)
		}
	}
	if i := slices.IndexFunc(t.forwards, match); i >= 0 {
		return t.forwards[i]
	}
	return nil
}

func (t *Table) add(ctx context.Context, local uint16, to Target) (Lease, error) {
	switch {
	case local < lowestPort:
		return Lease{}, ErrPrivileged
	case len(t.forwards) >= MaxForwards:
		return Lease{}, ErrFull
	}
	addresses, err := freeLoopbacks(local)
	if err != nil {
		return Lease{}, err
	}
	// The forward may outlive this caller, whose context only bounds the start.
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	f := &forward{local: local, to: to, cancel: cancel}
	// Nobody asked for this forward by name, so a server that is not up yet is no news.
	unreached := func(err error) {
		if errors.Is(err, sshhop.ErrForwardForbidden) {
			t.skipped.tell(to.Port, err)
		}
	}
	for _, address := range addresses {
		listener, err := t.start(life, sshhop.Forward{Spec: address.String() + ":" + to.String(), MaxConnections: maxConnections, Unreached: unreached})
		if err != nil {
			f.end()
			return Lease{}, err
		}
		f.listeners = append(f.listeners, listener)
	}
	t.forwards = append(t.forwards, f)
	return t.lease(ctx, f), nil
}

func (t *Table) lease(ctx context.Context, f *forward) Lease {
	f.leases++
	release := sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if f.leases--; f.leases == 0 {
			t.remove(f)
		}
	})
	stop := context.AfterFunc(ctx, release)
	return Lease{Port: f.local, Release: func() {
		stop()
		release()
	}}
}

func (t *Table) remove(f *forward) {
	f.end()
	t.forwards = slices.DeleteFunc(t.forwards, func(other *forward) bool { return other == f })
}

// forward is one forwarded port. It has a listener of its own for each of 127.0.0.1 and
// ::1. A single one for "localhost" would carry on without ::1 if that were taken,
// and a browser may choose either.
type forward struct {
	local     uint16
	to        Target
	listeners []Forwarding
	cancel    context.CancelFunc
	leases    int
}

// end ends the forward, and waits until its port is free.
func (f *forward) end() {
	f.cancel()
	for _, listener := range f.listeners {
		<-listener.Done()
	}
}

// broken reports whether any of its listeners has ended.
func (f *forward) broken() bool {
	return slices.ContainsFunc(f.listeners, func(listener Forwarding) bool {
		select {
		case <-listener.Done():
			return true
		default:
			return false
		}
	})
}
