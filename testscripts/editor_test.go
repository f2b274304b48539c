package testscripts

import (
	"errors"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

func TestEditor(t *testing.T) {
	overBothTransports(t, func(t *testing.T, hop sandbox.Hop) {
		testscript.Run(t, withEditor(scriptParams(t, hop, "editor")))
	})
}

func TestEditorInSessions(t *testing.T) {
	overBothTransports(t, func(t *testing.T, hop sandbox.Hop) {
		overBothHolders(t, func(t *testing.T, holder string) {
			runWithHolder(t, withEditor(scriptParams(t, hop, "editor/sessions")), holder)
		})
	})
}

func TestEditorInDevpod(t *testing.T) {
	t.Parallel()
	testscript.Run(t, withEditor(devpodParams(t, "editor/devpod")))
}

// withEditor makes window.sh this machine's editor, and gives box the program "console".
func withEditor(p testscript.Params) testscript.Params {
	p.Cmds["screen"] = plain(1, cmdScreen)
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		env.Setenv("EDITOR", "window --wait")
		install := func(from, to string) error {
			text, err := os.ReadFile("testdata/" + from)
			return errors.Join(err, os.WriteFile(to, text, 0o700))
		}
		return errors.Join(install("editor/window.sh", s.Work+"/bin/window"), install("links/console.sh", s.Remote+"/.local/bin/console"))
	})
	return p
}
