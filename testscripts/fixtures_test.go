package testscripts

import (
	"testing"

	"aid/testscripts/internal/sandbox"
)

// TestServersAgree holds the in-process server to sshd, with ssh as the client.
func TestServersAgree(t *testing.T) {
	t.Parallel()
	for _, hop := range []sandbox.Hop{sandbox.InProcess, sandbox.Native} {
		t.Run(string(hop), func(t *testing.T) {
			t.Parallel()
			need(t, "ssh")
			runScripts(t, hop, "servers")
		})
	}
}
