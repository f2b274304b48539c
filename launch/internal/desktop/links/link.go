package links

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLength is the most bytes that a link may have. It is below the length at which
// the relay cuts a link, so that a part of one never opens.
const maxLength = 15 << 10

var (
	errScheme = errors.New("it is not an http or https link")
	errHost   = errors.New("its host is not a plain ASCII name or address")
)

// link is an http or https URL that every browser reads in the same way.
//
// Package url does not read a URL as browsers do, who take 0x7f.1 for an address and a
// backslash for a slash. So parseLink accepts only a plain form of the part before the
// path, and String writes that part anew from what was checked.
type link struct {
	scheme string
	// The host is either a name, in lower case, or an address.
	name string
	addr netip.Addr
	// port is 0 for the scheme's own.
	port uint16
	// rest is the path, query and fragment. Unless empty, it starts with one of "/?#".
	rest string
}

func parseLink(text string) (link, error) {
	switch {
	case len(text) > maxLength:
		return link{}, fmt.Errorf("it is over %d KiB", maxLength>>10)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return link{}, errors.New("it holds a control character or is not UTF-8")
	}
	scheme, authority, found := strings.Cut(text, "://")
	l := link{scheme: strings.ToLower(scheme)}
	if !found || l.scheme != "http" && l.scheme != "https" {
		return link{}, errScheme
	}
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		// Browsers escape these two themselves, and some openers would split the link at them.
		authority, l.rest = authority[:end], strings.NewReplacer(" ", "%20", `"`, "%22").Replace(authority[end:])
	}
	if strings.Contains(authority, "@") {
		return link{}, errors.New("it has a user name before its host")
	}
	host := authority
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		port, err := strconv.ParseUint(authority[colon+1:], 10, 16)
		if err != nil || port == 0 {
			return link{}, errors.New("its port is not from 1 to 65535")
		}
		host, l.port = authority[:colon], uint16(port)
	}
	var err error
	l.name, l.addr, err = parseHost(host)
	return l, err
}

// parseHost returns either a name or an address.
func parseHost(host string) (name string, addr netip.Addr, err error) {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		if addr, err = netip.ParseAddr(host[1 : len(host)-1]); err != nil || !addr.Is6() || addr.Zone() != "" {
			return "", netip.Addr{}, errHost
		}
		return "", addr, nil
	}
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	for _, label := range labels {
		if label == "" || strings.ContainsFunc(label, func(r rune) bool { return !isNameCharacter(r) }) {
			return "", netip.Addr{}, errHost
		}
	}
	// To a browser, any host that ends in a number is an IPv4 address or an error.
	last := strings.ToLower(labels[len(labels)-1])
	digits, isHex := strings.CutPrefix(last, "0x")
	if strings.Trim(last, "0123456789") == "" || isHex && strings.Trim(digits, "0123456789abcdef") == "" {
		addr, err = parseIPv4(labels)
		return "", addr, err
	}
	return strings.ToLower(host), netip.Addr{}, nil
}

func isNameCharacter(r rune) bool {
	return r == '-' || r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// parseIPv4 reads one to four numbers in decimal, octal or hex. The last fills all
// the bytes that are left, so 127.1 and 2130706433 are both 127.0.0.1.
func parseIPv4(parts []string) (netip.Addr, error) {
	var octets [4]byte
	if len(parts) > len(octets) {
		return netip.Addr{}, errHost
	}
	for i, part := range parts {
		size := 1
		if i == len(parts)-1 {
			size = len(octets) - i
		}
		base := 10
		if digits, isHex := strings.CutPrefix(strings.ToLower(part), "0x"); isHex {
			base, part = 16, "0"+digits
		} else if part[0] == '0' {
			base = 8
		}
		n, err := strconv.ParseUint(part, base, 8*size)
		if err != nil {
			return netip.Addr{}, errHost
		}
		for at := i + size - 1; at >= i; at-- {
			octets[at], n = byte(n), n>>8
		}
	}
	return netip.AddrFrom4(octets), nil
}

func (l link) String() string {
	if l.port == 0 {
		return l.scheme + "://" + l.host() + l.rest
	}
	return fmt.Sprintf("%s://%s:%d%s", l.scheme, l.host(), l.port, l.rest)
}

func (l link) host() string {
	switch {
	case l.addr.Is6():
		return "[" + l.addr.String() + "]"
	case l.addr.Is4():
		return l.addr.String()
	}
	return l.name
}

// effectivePort is the port that a browser would connect to.
func (l link) effectivePort() uint16 {
	switch {
	case l.port != 0:
		return l.port
	case l.scheme == "https":
		return 443
	}
	return 80
}
