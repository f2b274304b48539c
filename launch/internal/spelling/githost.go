package spelling

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
)

// GitHost reads the HOST or HOST:PORT of an https URL. It returns the one spelling that
// all ways to write it share: in lower case, and without the port 443.
func GitHost(text string) (string, error) {
	name, port := text, "443"
	if i := strings.LastIndexByte(text, ':'); i > strings.LastIndexByte(text, ']') {
		name, port = text[:i], text[i+1:]
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 || !isHostName(name) && !isBracketedAddress(name) {
		return "", fmt.Errorf("%.80q is not the host of an https URL", text)
	}
	if name = strings.ToLower(name); number != 443 {
		name += ":" + strconv.FormatUint(number, 10)
	}
	return name, nil
}

// CheckGitHosts returns the error of the first text that [GitHost] refuses. source names the flag or the key.
func CheckGitHosts(source string, texts []string) error {
	for _, text := range texts {
		if _, err := GitHost(text); err != nil {
			return fault.New(fault.Usage, "%s: %v", source, err).
				WithHint("write only the host, and a port if it has one: github.com, git.example.com:8443")
		}
	}
	return nil
}

// GitHosts returns the [GitHost] of each text that has one.
func GitHosts(texts []string) (hosts []string) {
	for _, text := range texts {
		if host, err := GitHost(text); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// isHostName allows only ASCII, since some other letters have an ASCII one as their lower case.
func isHostName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || label[0] == '-' || strings.Trim(label, allowed) != "" {
			return false
		}
	}
	return len(name) <= 253
}

func isBracketedAddress(name string) bool {
	inner := strings.Trim(name, "[]")
	address, err := netip.ParseAddr(inner)
	return err == nil && address.Is6() && address.Zone() == "" && name == "["+inner+"]"
}
