package knock

import (
	"net"
	"net/netip"
	"slices"
)

// Networks stands for the networks that this machine is on, by its addresses there.
type Networks []netip.Addr

// CurrentNetworks asks the system. It sends nothing.
func CurrentNetworks() (networks Networks) {
	addresses, _ := net.InterfaceAddrs() // without them no change is seen
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			networks = append(networks, prefix.Addr())
		}
	}
	return networks
}

// HasAnyNotIn reports whether n has a network that other lacks.
func (n Networks) HasAnyNotIn(other Networks) bool {
	return slices.ContainsFunc(n, func(address netip.Addr) bool { return !slices.Contains(other, address) })
}
