package testscripts

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestCopy runs the scripts of dl cp on one host, and the plain copies on every kind.
func TestCopy(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		testscript.Run(t, only(t, gitParamsOver(t, hop, "cp"), hop, func(name string) bool { return runsAll(hop) || name == "both_ways" }))
	})
}

func TestCopyInAContainer(t *testing.T) {
	t.Parallel()
	testscript.Run(t, devpodParams(t, "cp/devpod"))
}
