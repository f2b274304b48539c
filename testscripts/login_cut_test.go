package testscripts

import (
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"testing"

	"aid/sshhop"
	"aid/testscripts/internal/sandbox"
)

// TestCutAtEveryWriteOfALogin cuts each login one write later than the one before, until
// one gets through. No cut may pass for a refusal, at which a reconnect would give up.
func TestCutAtEveryWriteOfALogin(t *testing.T) {
	overBothTransports(t, func(t *testing.T, kind sandbox.Hop) {
		s := newSandbox(t, kind)
		cutter, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer cutter.Close()
		var allowed atomic.Int64
		go cutAfterWrites(cutter, "127.0.0.1:"+strconv.Itoa(s.Link.Port()), &allowed)
		config, err := os.ReadFile(s.SSHConfig)
		check(t, err)
		check(t, os.WriteFile(s.SSHConfig, fmt.Appendf(nil, "HostKeyAlias [127.0.0.1]:%d\n%s", s.Link.Port(), config), 0o600))

		dest := sshhop.Destination{Host: "box", Port: cutter.Addr().(*net.TCPAddr).Port, ConfigFile: s.SSHConfig}
		for ; ; allowed.Add(1) {
			hop, err := sshhop.New(t.Context(), dest, sshhop.Options{Environ: s.Env, Transport: s.Getenv("DL_TRANSPORT"), NoPrompt: true})
			check(t, err)
			err = hop.Connect(t.Context(), true)
			hop.Close()
			switch {
			case err == nil && allowed.Load() < 6:
				t.Fatalf("a login took only %d writes", allowed.Load())
			case err == nil:
				return
			case !sshhop.Dropped(err):
				t.Errorf("a cut after %d writes is final: %v", allowed.Load(), err)
			}
			if allowed.Load() > 100 {
				t.Fatalf("no login gets through: %v", err)
			}
		}
	})
}

// cutAfterWrites carries each connection to target, and closes it in place of passing on
// a write of the client's that is one too many.
func cutAfterWrites(listener net.Listener, target string, allowed *atomic.Int64) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			server, err := net.Dial("tcp", target)
			if err != nil {
				return
			}
			defer server.Close()
			go io.Copy(client, server) //nolint:errcheck // the cut ends it
			buf := make([]byte, 64<<10)
			for left := allowed.Load(); ; left-- {
				n, err := client.Read(buf)
				if err != nil || left == 0 {
					return
				}
				_, _ = server.Write(buf[:n]) // the client hears of a failure
			}
		}()
	}
}
