package testscripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// The holders, as subtests and script conditions name them.
const (
	ownHolder  = "own"
	tmuxHolder = "tmux"
)

// overBothHolders runs test in parallel, once for each holder. With -short, runWithHolder
// gives tmux only the scripts that are about it.
func overBothHolders(t *testing.T, test func(t *testing.T, holder string)) {
	for _, holder := range []string{ownHolder, tmuxHolder} {
		t.Run(holder, func(t *testing.T) {
			t.Parallel()
			test(t, holder)
		})
	}
}

// useHolder makes the sandbox's new sessions have that holder.
func useHolder(s *sandbox.Sandbox, holder string) error {
	if holder == ownHolder {
		return nil // it is the default
	}
	file := s.Home + "/.config/dl/config.toml"
	config, _ := os.ReadFile(file)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, append([]byte("holder = 'tmux'\n"), config...), 0o600)
}

// runWithHolder runs scripts whose sessions have one holder.
func runWithHolder(t *testing.T, p testscript.Params, holder string) {
	if holder != ownHolder {
		p = unusual(t, p, ownHolder)
	}
	others := p.Condition
	p.Condition = func(name string) (bool, error) {
		switch name {
		case ownHolder, tmuxHolder:
			return name == holder, nil
		case "userns": // whether a script can mount a disk of its own
			return exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "tmpfs", os.TempDir()).Run() == nil, nil
		}
		return others(name)
	}
	andSetUp(&p, func(_ *testscript.Env, s *script) error { return useHolder(s.Sandbox, holder) })
	testscript.Run(t, p)
}
