package testscripts

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

//go:embed testdata/puppet.sh
var puppetScript []byte

// puppetRow is a user's row for puppet.sh.
const puppetRow = `
[agents.puppet]
command = ["puppet"]
prompt = ["{prompt}"]
activity = [
  { is = "blocked", screen = '\[y/n\]\z', asks = '(?m)^Allow .*' },
  { is = "working", screen = 'thinking\z' },
  { is = "working", title = '^busy$' },
  { is = "idle", screen = 'prompt>\z' },
]
`

// TestDrive runs the scripts of dl peek, send and wait. A few of them also run with
// each other sh, and over each transport and server.
func TestDrive(t *testing.T) {
	overHops(t, append(slices.Clone(sandbox.Basic), "bash", "busybox"), func(t *testing.T, hop sandbox.Hop) {
		keep := func(name string) bool {
			return runsAll(hop) || slices.Contains([]string{"turns", "abandoned", "feed", "watch_password", "watch_refused"}, name)
		}
		overBothHolders(t, func(t *testing.T, holder string) {
			p := only(t, scriptParams(t, hop, "drive"), hop, keep)
			andSetUp(&p, func(_ *testscript.Env, s *script) error { return installPuppet(s.Sandbox) })
			runWithHolder(t, p, holder)
		})
	})
}

func installPuppet(s *sandbox.Sandbox) error {
	config := s.Home + "/.config/dl/config.toml"
	before, _ := os.ReadFile(config)
	return errors.Join(
		os.MkdirAll(filepath.Dir(config), 0o700),
		os.WriteFile(config, append(before, puppetRow...), 0o600),
		os.WriteFile(s.Remote+"/.local/bin/puppet", puppetScript, 0o700),
	)
}
