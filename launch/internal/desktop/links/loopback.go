package links

import (
	"context"
	"net/netip"
	"strings"
	"time"

	"aid/launch/internal/desktop/ports"
)

// lookupLimit bounds the look-up of a link's host.
const lookupLimit = 2 * time.Second

// resolver returns the addresses of a name, as net.Resolver.LookupNetIP does.
type resolver func(ctx context.Context, network, name string) ([]netip.Addr, error)

// loopback is what a link to loopback means.
type loopback struct {
	// target is the port in the workspace.
	target ports.Target
	// reachesForward means that the link's host, as it is spelt, leads a browser to
	// 127.0.0.1 or ::1, where forwards listen, and nowhere else.
	reachesForward bool
}

// loopbackOf reports whether a browser would look for l on its own machine.
func loopbackOf(ctx context.Context, l link, resolve resolver) (loopback, bool) {
	port := l.effectivePort()
	if l.addr.IsValid() {
		target, ok := ports.TargetAt(netip.AddrPortFrom(l.addr, port))
		return loopback{target: target, reachesForward: l.host() == "127.0.0.1" || l.host() == "[::1]"}, ok
	}
	if strings.HasSuffix("."+strings.TrimSuffix(l.name, "."), ".localhost") {
		// Not every browser knows the name with a final dot, and the others would ask DNS.
		return loopback{target: ports.Target{Port: port}, reachesForward: !strings.HasSuffix(l.name, ".")}, true
	}
	ctx, cancel := context.WithTimeout(ctx, lookupLimit)
	defer cancel()
	// A name that is unknown here may still be known to the browser's proxy, so an error is no refusal.
	addrs, _ := resolve(ctx, "ip", l.name)
	for _, addr := range addrs {
		if _, ok := ports.TargetAt(netip.AddrPortFrom(addr, port)); ok {
			return loopback{target: ports.Target{Port: port}}, true
		}
	}
	return loopback{}, false
}

// through returns l as it is opened through a forward that listens on port.
func (to loopback) through(l link, port uint16) link {
	if !to.reachesForward {
		l.name, l.addr = "localhost", netip.Addr{}
	}
	l.port = port
	return l
}
