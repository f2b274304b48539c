package testscripts

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMise needs DL_TEST_MISE to name the program, since Debian does not have it.
func TestMise(t *testing.T) {
	t.Parallel()
	mise := os.Getenv("DL_TEST_MISE")
	if mise == "" {
		t.Skip("DL_TEST_MISE is not set")
	}
	p := scriptParams(t, usualHop, "mise")
	setup := p.Setup
	p.Setup = func(env *testscript.Env) error {
		env.Setenv("MISE_DIR", filepath.Dir(mise))
		return setup(env)
	}
	testscript.Run(t, p)
}
