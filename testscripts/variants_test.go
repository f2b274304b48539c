package testscripts

// Which hops, holders and engines a test runs with. With -short, as in make test, each test
// runs with the usual ones only. Without it, each runs with all that can affect it.

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// usualHop is sshd with the native transport, or the Go server on a machine that cannot run sshd.
// DL_TEST_HOP names another.
var usualHop = func() sandbox.Hop {
	if hop := sandbox.Hop(os.Getenv("DL_TEST_HOP")); hop != "" {
		if hop.Row().Hop == "" {
			panic("DL_TEST_HOP names no hop of the matrix: " + hop)
		}
		return hop
	}
	if lack := sandbox.Native.Available(); lack != nil && !failsCI(lack) {
		return sandbox.InProcess
	}
	return sandbox.Native
}()

// overHops runs test in parallel, once for each of hops. With -short, it uses only the usual hop.
func overHops(t *testing.T, hops []sandbox.Hop, test func(*testing.T, sandbox.Hop)) {
	t.Parallel()
	if testing.Short() {
		hops = []sandbox.Hop{usualHop}
	}
	for _, hop := range hops {
		t.Run(string(hop), func(t *testing.T) {
			t.Parallel()
			test(t, hop)
		})
	}
}

// overEveryHop is overHops for each pairing of server and transport.
func overEveryHop(t *testing.T, test func(*testing.T, sandbox.Hop)) { overHops(t, sandbox.Basic, test) }

// overEveryHost is overHops for each row of the matrix.
func overEveryHost(t *testing.T, test func(*testing.T, sandbox.Hop)) {
	var hops []sandbox.Hop
	for _, row := range sandbox.Matrix {
		hops = append(hops, row.Hop)
	}
	overHops(t, hops, test)
}

// runsAll reports whether a hop also runs the scripts that no host can affect. The usual hop
// does, and so does one that -run names, so that any script can be tried on any host.
func runsAll(hop sandbox.Hop) bool {
	return hop == usualHop || slices.Contains(strings.Split(flag.Lookup("test.run").Value.String(), "/"), string(hop))
}

// skipIfShort leaves a further variant of a test to make test-all.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("make test-all runs this")
	}
}

// only narrows p to the scripts that apply to the hop, and whose names keep accepts.
func only(t *testing.T, p testscript.Params, hop sandbox.Hop, keep func(name string) bool) testscript.Params {
	return filterScripts(t, p, func(file string) bool {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		return keep(name) && !slices.Contains(hop.Row().Skip, name)
	})
}

// applying narrows p to the scripts that apply to the hop.
func applying(t *testing.T, p testscript.Params, hop sandbox.Hop) testscript.Params {
	return only(t, p, hop, func(string) bool { return true })
}

// unusual is for a holder, hop or release other than the usual one. With -short, it narrows p to
// the scripts that the usual one cannot finish: those that skip or stop on the given condition.
func unusual(t *testing.T, p testscript.Params, condition string) testscript.Params {
	if !testing.Short() {
		return p
	}
	leavesOff := regexp.MustCompile(`(?m)^\[` + regexp.QuoteMeta(condition) + `\] (skip|stop)\b`)
	return filterScripts(t, p, func(file string) bool {
		text, err := os.ReadFile(file)
		check(t, err)
		return leavesOff.Match(text)
	})
}

// filterScripts narrows p to the files that keep accepts. It skips the test if there are none.
func filterScripts(t *testing.T, p testscript.Params, keep func(file string) bool) testscript.Params {
	if p.Dir != "" {
		files, err := filepath.Glob(filepath.Join(p.Dir, "*.txtar"))
		check(t, err)
		p.Dir, p.Files = "", files
	}
	if p.Files = slices.DeleteFunc(p.Files, func(file string) bool { return !keep(file) }); len(p.Files) == 0 {
		t.Skip("no script applies")
	}
	return p
}
