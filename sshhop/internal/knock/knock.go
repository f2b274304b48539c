// Package knock finds out cheaply when a server can be reached again. A knock is a
// TCP connection that is closed at the server's first byte. It takes no process and
// no login, and costs the server nothing until one gets through.
package knock

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

// Target is where a server listens. Its zero value is nowhere.
type Target struct {
	// Network is "ip", "ip4" or "ip6".
	Network, Host string
	Port          uint16
}

// maxAddresses is how many of a name's addresses are tried, the preferred ones first.
const maxAddresses = 2

// endpoints adds the target's port to the addresses that are tried.
func (t Target) endpoints(addresses []netip.Addr) (tried []netip.AddrPort) {
	for _, address := range addresses[:min(len(addresses), maxAddresses)] {
		tried = append(tried, netip.AddrPortFrom(address.Unmap(), t.Port))
	}
	return tried
}

// greeting is for a server that waits to see which protocol its client speaks.
const greeting = "SSH-2.0-dl_knock\r\n"

// Until knocks until the server answers, and reports whether it did before ctx ended.
func Until(ctx context.Context, target Target) bool {
	k := &knocker{target: target, lookUp: lookUp, dial: new(net.Dialer).DialContext}
	return k.until(ctx)
}

// lookUp has a resolver of its own, which keeps it from joining a query that has been lost.
func lookUp(ctx context.Context, network, host string) ([]netip.Addr, error) {
	return new(net.Resolver).LookupNetIP(ctx, network, host)
}

// knocker knocks at one target. Tests replace its two functions.
type knocker struct {
	target Target
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	// addresses are from the latest look-up that succeeded.
	addresses atomic.Pointer[[]netip.AddrPort]
}

func (k *knocker) until(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	next := k.resolve(ctx)
	for k.addresses.Load() == nil && await(ctx, next) {
		next = k.resolve(ctx)
	}
	go func() { // the addresses may change with the network
		for await(ctx, next) {
			next = k.resolve(ctx)
		}
	}()

	for unanswered := 0; ctx.Err() == nil; unanswered++ {
		again := time.After(knockEvery)
		if unanswered >= maxQuickHangUps {
			again = time.After(slowKnockEvery)
		}
		// An accepted connection proves little: a port forwarder or a VPN may have taken it.
		if conn := k.connect(ctx); conn != nil && answers(ctx, conn) {
			return true
		}
		await(ctx, again)
	}
	return false
}

// resolve looks the target up, and returns when that is next due.
func (k *knocker) resolve(ctx context.Context) (next <-chan time.Time) {
	ctx, cancel := context.WithTimeout(ctx, lookUpEvery)
	defer cancel()
	soon, later := time.After(knockEvery), time.After(lookUpEvery)
	addresses, err := k.lookUp(ctx, k.target.Network, k.target.Host)
	if err == nil {
		k.addresses.Store(new(k.target.endpoints(addresses)))
	} else if failure, ok := errors.AsType[*net.DNSError](err); ok && !failure.IsNotFound {
		return soon // no name server has answered
	}
	return later
}

// connect returns the first connection that is accepted, or nil once ctx has ended. Its tries
// overlap, since the system waits a second or more before it repeats one that was lost.
func (k *knocker) connect(ctx context.Context) net.Conn {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	accepted := make(chan net.Conn)
	try := func(address netip.AddrPort) {
		limited, cancel := context.WithTimeout(ctx, connectWait)
		defer cancel()
		conn, err := k.dial(limited, "tcp", address.String())
		if err != nil {
			return
		}
		select {
		case accepted <- conn:
		case <-ctx.Done():
			_ = conn.Close()
		}
	}
	for {
		for _, address := range *k.addresses.Load() {
			go try(address)
		}
		select {
		case conn := <-accepted:
			return conn
		case <-time.After(knockEvery):
		case <-ctx.Done():
			return nil
		}
	}
}

// answers reports whether the far end of conn says anything, and closes conn.
func answers(ctx context.Context, conn net.Conn) bool {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	defer conn.Close()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, greeting) // a failure shows in the read
	n, _ := conn.Read(make([]byte, 256))
	return n > 0
}

// await reports whether the time came before ctx ended.
func await(ctx context.Context, due <-chan time.Time) bool {
	select {
	case <-due:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
