package route

import (
	"cmp"

	"aid/sshhop/internal/knock"
)

// KnockTarget is where the route's first connection goes. It is zero if a proxy or a master
// makes that connection, if ssh has settings that may send it another way, or if this process is barred from it.
func (r *Route) KnockTarget() knock.Target {
	h := r.Hosts[0]
	if len(r.Stdio) > 0 || r.Master != "" || h.ProxyCommand != "" || h.NeedsSSH != "" || r.knownBarred() {
		return knock.Target{}
	}
	network := cmp.Or(map[string]string{"inet": "ip4", "inet6": "ip6"}[h.AddressFamily], "ip")
	return knock.Target{Network: network, Host: h.HostName, Port: uint16(h.Port)} //nolint:gosec // a port
}
