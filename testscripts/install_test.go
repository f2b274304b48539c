package testscripts

import (
	"testing"
)

// TestInstall runs the scripts about copying dl's own holder to a host.
func TestInstall(t *testing.T) {
	t.Parallel()
	runScripts(t, usualHop, "install")
}
