package testscripts

import (
	"crypto/rand"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// coldTrips is the login's five, and one each to open the sessions, to start them and
// read the login environment, and to launch. ssh takes eight too.
const coldTrips = 8

func (c counted) stopKeeper() {
	c.run("dl disconnect")
	if !procs.Eventually(func() bool { return len(c.Keepers()) == 0 }) {
		c.t.Fatal("the keeper did not leave")
	}
}

// reboot leaves this machine with no keeper and an empty runtime folder.
func (c counted) reboot() {
	c.stopKeeper()
	check(c.t, os.RemoveAll(c.Short+"/run/dl"))
}

func TestTripsOfColdLaunch(t *testing.T) {
	c := newCountedOver(t, sandbox.Native)
	c.within(trial{line: "dl box -T -- true", trips: coldTrips + 2, before: func() { // the first contact ever
		c.reboot()
		check(t, os.RemoveAll(c.Home+"/.local/state/dl"))
	}})
	c.within(trial{line: "aid box --claude", shows: agentReady, trips: coldTrips + 1, keys: agentExit, before: c.reboot})
	c.within(trial{line: "aid box --claude", shows: agentReady, trips: coldTrips, keys: agentExit, before: c.stopKeeper})
	c.within(trial{line: "dl box -T -- true", trips: coldTrips, before: c.stopKeeper})
}

var connectionLine = regexp.MustCompile(`Connection from \S+ port \d+ on `)

// A host that has changed its key exchange costs one connection more, once, and no attempt
// to log in. Here it is its own jump host, so each launch logs in twice.
func TestColdLaunchAfterTheKeyExchangeChanges(t *testing.T) {
	for _, hop := range []sandbox.Hop{sandbox.Native, sandbox.NewSSHD} {
		t.Run(string(hop), func(t *testing.T) {
			t.Parallel()
			c := counted{newSandbox(t, hop), t}
			config, err := os.ReadFile(c.SSHConfig)
			check(t, err)
			check(t, os.WriteFile(c.SSHConfig, append([]byte("Host inner\nHostName 127.0.0.1\nProxyJump box\n"), config...), 0o600))
			c.run("dl inner --no-share -- true")
			c.Box.Config = []string{"KexAlgorithms ecdh-sha2-nistp256", "LogLevel VERBOSE"}
			check(t, c.Box.Restart())
			before := len(c.Box.Log())
			for range 2 {
				if out := c.run("dl inner --no-share -- echo ran"); !strings.HasSuffix(out, "ran\n") {
					t.Errorf("the launch printed %q", out)
				}
			}
			log := c.Box.Log()[before:]
			if len(connectionLine.FindAllString(log, -1)) != 6 || strings.Count(log, "Accepted publickey") != 4 || strings.Contains(log, "Failed ") {
				t.Errorf("want six connections, four logins and no failure in:\n%s", log)
			}
		})
	}
}

// Each kind of launch starts its sessions in another way, and none may put a value into a command.
func TestColdLaunchShowsNoValue(t *testing.T) {
	c := newCountedOver(t, sandbox.Native)
	c.Box.Config = []string{"LogLevel DEBUG3"}
	check(t, c.Box.Restart())
	value := "value" + rand.Text()
	check(t, os.Mkdir(c.Remote+"/"+value, 0o700))
	// The processes are listed during the probe, and again by the command.
	check(t, os.WriteFile(c.Remote+"/.profile", []byte(`ps -Aww -o args >>"$HOME/ps"`+"\n"), 0o600))
	check(t, os.WriteFile(c.Remote+"/"+value+"/list", []byte(`exec ps -Aww -o args >>"$HOME/ps"`+"\n"), 0o600))
	for _, before := range []func(){c.reboot, c.reboot, c.stopKeeper, func() {}} {
		before()
		term, err := terminal.Start(c.Command("dl", "box", "-C", value, "--env", "SECRET="+value, "--", "sh", "list", value))
		check(t, err)
		status, err := term.Wait()
		term.Close()
		if err != nil || status != 0 {
			t.Fatalf("status %d, error %v, output %q", status, err, term.Output())
		}
	}
	listed, err := os.ReadFile(c.Remote + "/ps")
	check(t, err)
	if !strings.Contains(string(listed), "dl-") || !strings.Contains(c.Box.Log(), "debug3: ") {
		t.Fatal("the process list or the log is not there")
	}
	for line := range strings.Lines(string(listed) + c.Box.Log()) {
		// One of these is this machine's dl, and the other the command itself.
		if strings.Contains(line, value) && !strings.Contains(line, "dl box -C ") && line != "sh list "+value+"\n" {
			t.Errorf("a value shows in %q", line)
		}
	}
}

// The probe's session and the launch's are asked for at once, and the probe must get the only one.
func TestColdLaunchOnOneSessionLogsInOnce(t *testing.T) {
	c := newCountedOver(t, sandbox.Native)
	c.Box.Config = []string{"MaxSessions 1"}
	check(t, c.Box.Restart())
	c.Link.Delay(200 * time.Millisecond)
	stdoutOf(t, c.command("dl box --no-share -- claude"))
	if logins := c.Box.Logins(); logins != 1 {
		t.Errorf("it logged in %d times", logins)
	}
}
