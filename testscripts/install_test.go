package testscripts

import (
	"testing"

	"aid/testscripts/internal/sandbox"
)

// TestInstall runs the scripts about copying dl's own holder to a host.
func TestInstall(t *testing.T) {
	t.Parallel()
	runScripts(t, sandbox.InProcess, "install")
}
