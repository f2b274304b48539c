package openssh

import (
	"errors"
	"strings"
	"testing"

	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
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
		err := explain(t.Context(), tc.goos, hosts, strings.Split(tc.said, "\n"))
		if failure, ok := errors.AsType[*transport.Error](err); !ok || !strings.Contains(failure.Hint, tc.want) {
			t.Errorf("%q on %s: got %#v, want a hint with %q", tc.said, tc.goos, err, tc.want)
		}
	}
}
