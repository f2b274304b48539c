package testscripts

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// overBothTransports runs test in parallel against sshd, which can have a loopback of its own.
func overBothTransports(t *testing.T, test func(*testing.T, sandbox.Hop)) {
	overHops(t, []sandbox.Hop{sandbox.Native, sandbox.OpenSSH}, test)
}

func TestLinks(t *testing.T) {
	overBothTransports(t, func(t *testing.T, hop sandbox.Hop) {
		testscript.Run(t, withLinks(t, scriptParams(t, hop, "links")))
	})
}

// TestPortsWithBusyBox gives sshd's account BusyBox as its sh and its tools. The hop
// "busybox" would not do: it shares this machine's loopback, and so other tests' listeners.
func TestPortsWithBusyBox(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	p := only(t, scriptParams(t, sandbox.Native, "links"), sandbox.Native, func(name string) bool { return name == "ports" })
	andSetUp(&p, func(_ *testscript.Env, s *script) error {
		busybox, err := exec.LookPath("busybox")
		for _, tool := range []string{"sh", "cat", "id", "mkdir", "sed", "sleep"} {
			err = errors.Join(err, os.Symlink(busybox, s.Remote+"/.local/bin/"+tool))
		}
		// bash reads this before a command, where it would not read .profile.
		return errors.Join(err, os.WriteFile(s.Remote+"/.bashrc", []byte("PATH=$HOME/.local/bin:$PATH\n"), 0o600))
	})
	testscript.Run(t, withLinks(t, p))
}

func TestLinksInSessions(t *testing.T) {
	overBothTransports(t, func(t *testing.T, hop sandbox.Hop) {
		overBothHolders(t, func(t *testing.T, holder string) {
			runWithHolder(t, withLinks(t, scriptParams(t, hop, "links/sessions")), holder)
		})
	})
}

// TestClosedSessions needs the Go server, which closes sessions when a script says so.
func TestClosedSessions(t *testing.T) {
	t.Parallel()
	overBothHolders(t, func(t *testing.T, holder string) {
		runWithHolder(t, withLinks(t, scriptParams(t, sandbox.InProcess, "links/closed")), holder)
	})
}

func TestLinksInDevpod(t *testing.T) {
	t.Parallel()
	testscript.Run(t, withLinks(t, devpodParams(t, "links/devpod")))
}

// withLinks gives scripts the programs in testdata/links, with "browser" as this machine's
// BROWSER, and the unused ports $A, $B and $C.
func withLinks(t *testing.T, p testscript.Params) testscript.Params {
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		if runtime.GOOS == "linux" { // elsewhere, the scripts that serve pages skip for want of a second loopback
			need(s.t, "busybox")
		}
		for _, name := range []string{"A", "B", "C"} {
			env.Setenv(name, strconv.Itoa(unusedPort(t).Port))
		}
		env.Setenv("BROWSER", "browser")
		install := func(name, folder string) error {
			text, err := os.ReadFile("testdata/links/" + name + ".sh")
			return errors.Join(err, os.WriteFile(folder+"/"+name, text, 0o700))
		}
		here, there := s.Work+"/bin", s.Remote+"/.local/bin"
		return errors.Join(install("browser", here), install("fetch", here), install("serve", here), install("serve", there), install("console", there))
	})
	return p
}
