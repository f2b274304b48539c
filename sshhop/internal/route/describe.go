package route

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
)

// Account is "user@hostname:port", or the name of a Stdio destination. A
// private address names a different machine behind each proxy, so there the
// way to it is added.
func (r *Route) Account() string {
	account := r.name()
	if !isPrivate(r.target().HostName) {
		return account
	}
	for _, h := range slices.Backward(r.jumps()) {
		account += " via " + h.Account()
	}
	if command := r.Hosts[0].ProxyCommand; command != "" {
		sum := sha256.Sum256([]byte(command)) // it may hold a secret
		account += " via " + hex.EncodeToString(sum[:4])
	}
	return account
}

func isPrivate(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || !ip.IsGlobalUnicast()
	}
	return slices.Contains([]string{"", ".internal", ".local", ".localdomain", ".localhost", ".lan"}, filepath.Ext(host))
}

func (r *Route) name() string {
	if len(r.Stdio) > 0 {
		return r.target().Alias
	}
	return r.target().Account()
}

// String describes the route in one line.
func (r *Route) String() string {
	text := r.name() + ", native"
	why := cmp.Or(r.WhySSH, r.earlierSwitch())
	if r.knownBarred() {
		why = "last time, " + whyAppleSSH
	}
	if why != "" {
		text = r.name() + ", openssh (" + why + ")"
	}
	var via []string
	if len(r.Stdio) > 0 {
		via = append(via, filepath.Base(r.Stdio[0]))
	}
	// A proxy's arguments may hold a secret.
	if words := strings.Fields(r.Hosts[0].ProxyCommand); len(words) > 0 {
		via = append(via, "ProxyCommand "+filepath.Base(strings.Trim(words[0], `"'`)))
	}
	for _, h := range r.jumps() {
		via = append(via, h.Account())
	}
	if len(via) > 0 {
		text += ", through " + strings.Join(via, " and ")
	}
	return text
}
