package testscripts

import (
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestSetup runs every script of --setup on one host, and those about its shell code and lost files on the others too.
func TestSetup(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		testscript.Run(t, only(t, scriptParams(t, hop, "setup"), hop, func(name string) bool {
			otherShell := slices.Contains([]string{"hosts_own", "codex", "first_run", "preferences"}, name) && hop.Row().Sh != ""
			return runsAll(hop) || otherShell || name == "lost"
		}))
	})
}
