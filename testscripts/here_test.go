package testscripts

import (
	"cmp"
	_ "embed"
	"errors"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestHere runs every script on one host, and the whole job on each kind of host and shell.
func TestHere(t *testing.T) {
	overHops(t, append(slices.Clone(sandbox.Basic), "bash", "busybox"), func(t *testing.T, hop sandbox.Hop) {
		p := gitParamsOver(t, hop, "here")
		withCheckoutTools(&p)
		testscript.Run(t, only(t, p, hop, func(name string) bool { return runsAll(hop) || name == "job" }))
	})
}

//go:embed testdata/here/state.sh
var stateScript []byte

//go:embed testdata/here/on-host.sh
var onHostScript []byte

// withCheckoutTools adds the programs state and on-host, and the command follow.
func withCheckoutTools(p *testscript.Params) {
	p.Cmds["follow"] = cmdFollow
	andSetUp(p, func(_ *testscript.Env, s *script) error {
		return errors.Join(os.WriteFile(s.Work+"/bin/state", stateScript, 0o700), os.WriteFile(s.Work+"/bin/on-host", onHostScript, 0o700))
	})
}

// follow TEXT runs the line that follows TEXT in the last stderr, as a user would paste it.
func cmdFollow(ts *testscript.TestScript, fails bool, args []string) {
	found := regexp.MustCompile(regexp.QuoteMeta(args[0]) + ` ([^;\n]*)`).FindStringSubmatch(ts.ReadFile("stderr"))
	if found == nil {
		ts.Fatalf("stderr has no %q", args[0])
	}
	if err := ts.Exec("sh", "-c", found[1]); (err != nil) != fails {
		ts.Fatalf("%s: %v", found[1], cmp.Or(err, errors.New("unexpected success")))
	}
}
