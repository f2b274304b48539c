package native

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"aid/sshhop/internal/sshconfig"
)

func TestDialFailure(t *testing.T) {
	for _, tc := range []struct {
		goos, address string
		errno         syscall.Errno
		want          string
	}{
		{"darwin", "192.168.1.20", syscall.EHOSTUNREACH, "Local Network"},
		{"darwin", "192.168.1.20", syscall.ECONNREFUSED, checkHost},
		{"darwin", "203.0.113.7", syscall.EHOSTUNREACH, checkHost},
		{"linux", "192.168.1.20", syscall.EHOSTUNREACH, checkHost},
	} {
		err := &net.OpError{Op: "dial", Addr: &net.TCPAddr{IP: net.ParseIP(tc.address), Port: 22}, Err: os.NewSyscallError("connect", tc.errno)}
		got := dialFailure(t.Context(), tc.goos, &sshconfig.Host{}, err)
		if !strings.Contains(got.Hint, tc.want) || got.MaybeBarred != (tc.errno == syscall.EHOSTUNREACH) {
			t.Errorf("%v on %s: got %#v, want %q", err, tc.goos, got, tc.want)
		}
	}
}
