package testscripts

import (
	"errors"
	"os"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestWatch runs the scripts of dl watch. They have the agent puppet, and the manual's loop for notifications as loop.sh.
func TestWatch(t *testing.T) {
	t.Parallel()
	loop := regexp.MustCompile("(?ms)^```sh\n(dl watch \\| while .*?)^```$").FindStringSubmatch(manualPages(t)["../docs/watch.md"])
	if loop == nil {
		t.Fatal("the manual has no loop for notifications")
	}
	overBothHolders(t, func(t *testing.T, holder string) {
		p := scriptParams(t, usualHop, "watch")
		andSetUp(&p, func(_ *testscript.Env, s *script) error {
			return errors.Join(installPuppet(s.Sandbox), os.WriteFile(s.Work+"/loop.sh", []byte(loop[1]), 0o600))
		})
		runWithHolder(t, p, holder)
	})
}
