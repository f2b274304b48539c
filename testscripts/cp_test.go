package testscripts

import (
	"os"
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

func TestCopyRoundTrips(t *testing.T) {
	skipIfShort(t)
	c := newCounted(t)
	check(t, os.WriteFile(c.Remote+"/shot", []byte("x"), 0o600))
	c.run("dl box -- true")
	c.within(trial{line: "dl cp box:shot " + c.Work, trips: 1})
	c.within(trial{line: "dl cp " + c.Work + "/shot box:", trips: 2})
}

func TestCopyInAContainer(t *testing.T) {
	t.Parallel()
	testscript.Run(t, devpodParams(t, "cp/devpod"))
}
