package openssh

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aid/sshhop/internal/hostkeys"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// explain turns what a failed ssh wrote into the error that the native transport would give
// on the platform goos.
func explain(ctx context.Context, goos string, hosts []*sshconfig.Host, said []string) *transport.Error {
	h := hosts[len(hosts)-1]
	hint := "see what `ssh -v " + h.Alias + "` says"
	// Only a dial from this machine is worded so, and not one from a jump host.
	if _, rest, ok := strings.Cut(find(said, ": No route to host"), "connect to host "); ok {
		host, _, _ := strings.Cut(rest, " ")
		hint = cmp.Or(transport.NoRouteHint(goos, host), hint)
	}
	closed := find(said, "closed by remote host", "UNKNOWN port 65535", "Broken pipe") != ""
	// When a proxy or a jump fails, ssh adds lines that tell the user nothing.
	telling := slices.DeleteFunc(slices.Clone(said), func(line string) bool {
		return strings.Contains(line, "UNKNOWN port 65535") || strings.HasPrefix(line, "kex_exchange_identification") ||
			strings.HasPrefix(line, "Warning: Permanently added")
	})
	var words string
	if len(telling) > 0 {
		words = ": " + strings.TrimPrefix(strings.Join(telling[max(0, len(telling)-3):], "; "), "ssh: ")
	}

	if find(said, "Host key verification failed") != "" {
		if wrong := wrongKey(h, said); wrong != nil {
			return wrong
		}
		if i := slices.IndexFunc(hosts, func(h *sshconfig.Host) bool { return !hostkeys.Read(h).Known() }); i >= 0 {
			return hostkeys.Unknown(hosts[i])
		}
		return transport.Fail(transport.StageHostKey, "the host key of %s was refused%s", h.Alias, words).WithHint(hint)
	}
	switch denial := find(said, "Permission denied (", "Too many authentication failures"); {
	case denial != "":
		if find(said, "UNPROTECTED PRIVATE KEY FILE") != "" {
			hint = "chmod 600 the key: ssh ignores one that others can read"
		}
		why := strings.ToLower(strings.Trim(denial[strings.LastIndex(denial, ": ")+1:], " ."))
		return transport.Fail(transport.StageLogin, "%s refused the login: %s", refuser(hosts, denial), why).WithHint(hint)
	case ctx.Err() != nil:
		return transport.Fail(transport.StageNetwork, "cannot connect to %s: %v%s", h.Address(), context.Cause(ctx), words).
			WithHint(hint)
	case find(said, "Could not resolve hostname") != "" && len(hosts) == 1:
		return transport.Fail(transport.StageNetwork, "cannot resolve host %s", h.HostName).
			WithHint("check the spelling, or add a Host block for it to the ssh config")
	case closed && hosts[0].ProxyCommand != "":
		return transport.Fail(transport.StageProxy, "the proxy command of %s ended before the server spoke%s", hosts[0].Alias, words).
			WithHint(hint)
	case words == "" && closed:
		words = ": connection closed"
	case strings.HasPrefix(words, ": connect to host "):
		words = strings.ToLower(words[strings.LastIndex(words, ":"):])
	}
	return transport.Fail(transport.StageNetwork, "cannot connect to %s%s", h.Address(), words).WithHint(hint)
}

// maybeBarred reports whether ssh's own dial failed as one does that macOS keeps off the local network.
// That also stops the look-up of a name in .local.
func maybeBarred(first *sshconfig.Host, said []string) bool {
	isMulticast := strings.HasSuffix(strings.ToLower(strings.TrimSuffix(first.HostName, ".")), ".local")
	return first.ProxyCommand == "" && (strings.Contains(find(said, ": No route to host"), "connect to host ") ||
		isMulticast && find(said, "Could not resolve hostname") != "")
}

// refuser is the account in "user@host: Permission denied", which may be a jump host's.
func refuser(hosts []*sshconfig.Host, denial string) string {
	for _, h := range slices.Backward(hosts) {
		if strings.HasPrefix(denial, h.User+"@"+h.HostName+":") {
			return h.Account()
		}
	}
	return hosts[len(hosts)-1].Account()
}

// wrongKey returns ssh's complaint of a changed or revoked host key, if it made one.
func wrongKey(h *sshconfig.Host, said []string) *transport.Error {
	if find(said, "REVOKED HOST KEY") != "" {
		return hostkeys.Revoked(h.Alias, "known_hosts")
	}
	if _, file, ok := strings.Cut(find(said, " revoked by file "), " revoked by file "); ok {
		return hostkeys.Revoked(h.Alias, file)
	}
	if _, place, ok := strings.Cut(find(said, "Offending "), " in "); ok {
		return hostkeys.Changed(h.Alias, place)
	}
	return nil
}

// find returns the first line that holds any of the phrases.
func find(lines []string, phrases ...string) string {
	for _, line := range lines {
		if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line, phrase) }) {
			return line
		}
	}
	return ""
}
