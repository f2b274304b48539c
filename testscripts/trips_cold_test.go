package testscripts

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
)

// coldTrips is the login's six, and one each to open the sessions, to start them, to read
// the login environment and to launch. ssh takes eight.
const coldTrips = 9

func TestTripsOfColdLaunch(t *testing.T) {
	c := newCounted(t)
	noKeeper := func() {
		c.run("dl disconnect")
		if !procs.Eventually(func() bool { return len(c.Keepers()) == 0 }) {
			t.Fatal("the keeper did not leave")
		}
	}
	c.within(trial{line: "dl box -T -- true", trips: coldTrips + 2, before: func() { // the first contact is wary of a forced command
		noKeeper()
		proofs, _ := filepath.Glob(c.Short + "/run/dl/proven1-*")
		for _, file := range proofs {
			check(t, os.Remove(file))
		}
	}})
	c.within(trial{line: "aid box --claude", shows: agentReady, trips: coldTrips, keys: agentExit, before: noKeeper})
	c.within(trial{line: "dl box -T -- true", trips: coldTrips, before: noKeeper})
}

// The probe's session and the launch's are asked for at once, and the probe must get the only one.
func TestColdLaunchOnOneSessionLogsInOnce(t *testing.T) {
	c := newCounted(t)
	c.Box.Config = []string{"MaxSessions 1"}
	check(t, c.Box.Restart())
	c.Link.Delay(200 * time.Millisecond)
	stdoutOf(t, c.command("dl box --no-share -- claude"))
	if logins := c.Box.Logins(); logins != 1 {
		t.Errorf("it logged in %d times", logins)
	}
}
