package transport

import (
	"net/netip"
	"slices"
	"strings"
)

// NoRouteHint is the next step after "no route to host" for a host, which is an
// address or a name, on the platform goos. It is empty if there is nothing special
// to say. macOS gives that error to an app that may not use the local network.
func NoRouteHint(goos, host string) string {
	if goos != "darwin" || !onLAN(host) {
		return ""
	}
	return "if the host is up, allow your terminal app in System Settings > Privacy & Security > Local Network, and restart it"
}

// onLAN reports whether host is an address or a name of the kinds that local networks use.
func onLAN(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsPrivate() || addr.IsLinkLocalUnicast()
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	return !strings.Contains(name, ".") || slices.ContainsFunc([]string{".local", ".lan", ".home.arpa", ".internal"},
		func(domain string) bool { return strings.HasSuffix(name, domain) })
}
