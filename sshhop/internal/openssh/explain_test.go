package openssh

import (
	"strings"
	"testing"

	"aid/sshhop/internal/sshconfig"
)

func TestNoRouteHint(t *testing.T) {
	const jumpFailed = "\nkex_exchange_identification: Connection closed by remote host\nConnection closed by UNKNOWN port 65535"
	hosts := []*sshconfig.Host{{Alias: "box", HostName: "192.168.1.20", Port: 22}}
	for _, tc := range []struct{ goos, said, want string }{
		{"darwin", "ssh: connect to host 192.168.1.20 port 22: No route to host", "Local Network"},
		{"darwin", "ssh: connect to host jump.local port 22: No route to host" + jumpFailed, "Local Network"},
		{"darwin", "ssh: connect to host 203.0.113.7 port 22: No route to host" + jumpFailed, "ssh -v"},
		// Here it is the jump host that has no route.
		{"darwin", "channel 0: open failed: connect failed: No route to host" + jumpFailed, "ssh -v"},
		{"darwin", "ssh: connect to host 192.168.1.20 port 22: Connection refused", "ssh -v"},
		{"linux", "ssh: connect to host 192.168.1.20 port 22: No route to host", "ssh -v"},
	} {
		if err := explain(t.Context(), tc.goos, hosts, strings.Split(tc.said, "\n")); !strings.Contains(err.Hint, tc.want) {
			t.Errorf("%q on %s: got %#v, want a hint with %q", tc.said, tc.goos, err, tc.want)
		}
	}
}

func TestMaybeBarred(t *testing.T) {
	const noRoute, noName = "ssh: connect to host box port 22: No route to host", "ssh: Could not resolve hostname box: not known"
	for _, tc := range []struct {
		first sshconfig.Host
		said  string
		want  bool
	}{
		{sshconfig.Host{HostName: "box"}, noRoute, true},
		{sshconfig.Host{HostName: "box", ProxyCommand: "ssh -W %h:%p jump"}, noRoute, false},
		{sshconfig.Host{HostName: "box"}, "channel 0: open failed: connect failed: No route to host", false},
		{sshconfig.Host{HostName: "box"}, "ssh: connect to host box port 22: Connection refused", false},
		{sshconfig.Host{HostName: "box"}, noName, false},
		{sshconfig.Host{HostName: "Mini.Local."}, noName, true},
	} {
		if got := maybeBarred(&tc.first, []string{tc.said}); got != tc.want {
			t.Errorf("%q for %s: got %v", tc.said, tc.first.HostName, got)
		}
	}
}
