package testscripts

import (
	"os"
	"strings"
	"testing"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

func TestLookAtManyPlacesLeavesFewKeepers(t *testing.T) {
	t.Parallel()
	const places, kept = 8, 5
	s := newSandbox(t, sandbox.InProcess)
	hosts, remove, err := s.AddHosts(places)
	check(t, err)
	defer remove()
	dl := func(args ...string) string {
		t.Helper()
		out, err := s.Command("dl", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("dl %s: %v: %s", args, err, out)
		}
		return string(out)
	}
	for _, host := range hosts {
		dl(host, "--detach", "--name", "at-"+host, "--", "sleep", "600")
	}
	defer dl("end", hosts[0], "--all")

	costs := func(logins, keepers int, args ...string) string {
		t.Helper()
		before := s.Box.Logins()
		out := dl(args...)
		if got := s.Box.Logins() - before; got != logins {
			t.Errorf("dl %s: %d logins, want %d", args, got, logins)
		}
		if !procs.Eventually(func() bool { return len(s.Keepers()) == keepers }) {
			t.Fatalf("dl %s: %d keepers are left, want %d", args, len(s.Keepers()), keepers)
		}
		return out
	}
	costs(0, places, "ps") // each launch has left its own
	costs(0, 0, "disconnect")
	if out := costs(places, kept, "ps"); strings.Count(out, "running") != places {
		t.Errorf("dl ps does not list %d sessions:\n%s", places, out)
	}
	costs(places-kept, kept, "ps")

	// The places used last are the warm ones. Another becomes warm once it is named.
	oldest, newest := hosts[0], hosts[places-1]
	costs(0, kept, "peek", newest, "at-"+newest)
	costs(1, kept+1, "peek", oldest, "at-"+oldest)
	costs(places-kept-1, kept+1, "ps")

	costs(0, 0, "disconnect")
	before := s.Box.Logins()
	wait := s.Command("dl", "wait", "--any", "--for", "ended")
	check(t, wait.Start())
	procs.Eventually(func() bool { return s.Box.Logins() == before+places })
	if got := len(s.Keepers()); got != kept {
		t.Errorf("dl wait --any has started %d keepers, want %d", got, kept)
	}
	check(t, wait.Process.Signal(os.Interrupt))
	_ = wait.Wait() // it reports the signal
}
