// Package sshconfig says what the user's ssh config means for one destination.
//
// "ssh -G" is the authority wherever ssh is installed; its answers are cached.
// Without ssh, a plain config is read here and any other is refused.
package sshconfig

import (
	"net"
	"strconv"
	"strings"
	"time"

	"aid/sshhop/internal/transport"
)

// Host is the settings for one destination. Tokens and variables are
// expanded, and paths are absolute.
type Host struct {
	Alias, HostName, User string
	Port                  int
	// Digest stands for every setting, also those that have no field here.
	Digest string
	// NeedsSSH names a setting in force that only OpenSSH implements.
	NeedsSSH string

	AddressFamily           string
	ProxyCommand, ProxyJump string
	ControlPath             string
	ConnectTimeout          time.Duration
	NoConnectTimeout        bool // ConnectTimeout is set to 0, rather than unset
	ConnectionAttempts      int
	AliveInterval           time.Duration
	AliveCount              int

	Ciphers, MACs, KexAlgorithms                               []string
	HostKeyAlgorithms, PubkeyAlgorithms, CASignatureAlgorithms []string
	RequiredRSASize                                            int

	Strict                           Strictness
	HostKeyAlias                     string
	UserKnownHosts, GlobalKnownHosts []string
	RevokedHostKeys                  string
	HashKnownHosts                   bool

	// Methods are the ways to log in that are switched on, in the order to try them.
	Methods                         []string
	IdentityFiles, CertificateFiles []string
	IdentitiesOnly, AddKeysToAgent  bool
	BatchMode                       bool
	PasswordPrompts                 int
	// Agent is the socket to log in with and ForwardAgent the one to forward; "" is none.
	Agent, ForwardAgent string

	// A forward with no Target is a SOCKS proxy.
	Forwards             []transport.Forward
	ExitOnForwardFailure bool
	ForwardX11, Forks    bool
	SendEnv, SetEnv      []string
	EscapeChar           string
}

// Strictness is a value of StrictHostKeyChecking.
type Strictness string

// The values of StrictHostKeyChecking.
const (
	StrictYes       Strictness = "yes"
	StrictAsk       Strictness = "ask"
	StrictAcceptNew Strictness = "accept-new"
	StrictNo        Strictness = "no"
)

// Address is the host and port to dial.
func (h *Host) Address() string { return net.JoinHostPort(h.HostName, strconv.Itoa(h.Port)) }

// Account is "user@hostname:port".
func (h *Host) Account() string { return h.User + "@" + h.Address() }

// Match reports whether s fits a pattern of ssh's, in which only * and ? are special.
func Match(pattern, s string) bool {
	head, tail, star := strings.Cut(pattern, "*")
	if len(s) < len(head) {
		return false
	}
	for i := range len(head) {
		if head[i] != '?' && head[i] != s[i] {
			return false
		}
	}
	if !star {
		return len(s) == len(head)
	}
	for i := len(head); i <= len(s); i++ {
		if Match(tail, s[i:]) {
			return true
		}
	}
	return false
}
