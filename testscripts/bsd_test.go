package testscripts

import (
	"testing"

	"aid/testscripts/internal/sandbox"
)

// TestBSD checks that the host bsd is what it claims to be.
func TestBSD(t *testing.T) {
	t.Parallel()
	runScripts(t, sandbox.BSD, "bsd")
}
