package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/fault"
)

// Link is what dl's own variables say about connecting.
type Link struct {
	// Transport is "" if none was named.
	Transport string
	Share     bool
	// Idle is how long a shared connection is kept, or 0 if that is not set.
	Idle time.Duration
	// RoundTrip takes the place of the measured one, unless it is nil. It is for tests, and not in the manual.
	RoundTrip *time.Duration
}

// ReadLink reads DL_TRANSPORT, DL_SHARE, DL_IDLE and DL_ROUND_TRIP. transportFlag, unless it is empty, replaces the first.
func ReadLink(getenv func(string) string, transportFlag string) (Link, error) {
	link := Link{Transport: cmp.Or(transportFlag, getenv("DL_TRANSPORT"))}
	if !slices.Contains([]string{"", "auto", "native", "openssh"}, link.Transport) {
		return link, fault.New(fault.Usage, "unknown transport %q", link.Transport).WithHint("DL_TRANSPORT takes auto, native or openssh")
	}
	switch share := getenv("DL_SHARE"); strings.ToLower(share) {
	case "", "1", "true", "yes", "on":
		link.Share = true
	case "0", "false", "no", "off":
	default:
		return link, fault.New(fault.Usage, "DL_SHARE cannot be %q", share).WithHint("set it to 0 or 1")
	}
	if idle := getenv("DL_IDLE"); idle != "" {
		var err error
		if link.Idle, err = time.ParseDuration(idle); err != nil || link.Idle <= 0 {
			return link, fault.New(fault.Usage, "DL_IDLE cannot be %q", idle).WithHint("set it to a time such as 30s or 10m")
		}
	}
	if text := getenv("DL_ROUND_TRIP"); text != "" {
		roundTrip, err := time.ParseDuration(text)
		if err != nil || roundTrip < 0 || roundTrip > time.Hour {
			return link, fault.New(fault.Usage, "DL_ROUND_TRIP cannot be %q", text).WithHint("set it to a time from 0 to 1h, such as 200ms")
		}
		link.RoundTrip = &roundTrip
	}
	return link, nil
}
