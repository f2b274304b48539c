package testscripts

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestBSD checks that the host bsd is what it claims to be.
func TestBSD(t *testing.T) {
	t.Parallel()
	runScripts(t, sandbox.BSD, "bsd")
}

// TestFeaturesOnBSD adds to the scripts that every host of the matrix runs. It takes those
// of each feature that lean most on the host's tools. DL_TEST_HOP=bsd runs them all.
func TestFeaturesOnBSD(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const hop = sandbox.BSD
	feature := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
	feature("sessions", func(t *testing.T) {
		overBothHolders(t, func(t *testing.T, holder string) {
			runWithHolder(t, named(scriptParams(t, hop, "sessions"), "end_descendants", "end_orphans", "end_killed"), holder)
		})
	})
	feature("drive", func(t *testing.T) {
		p := named(scriptParams(t, hop, "drive"), "turns")
		andSetUp(&p, func(_ *testscript.Env, s *script) error { return installPuppet(s.Sandbox) })
		runWithHolder(t, p, ownHolder)
	})
	feature("here", func(t *testing.T) {
		p := named(gitParamsOver(t, hop, "here"), "job", "carry", "bytes", "push_after_pull", "sync", "lfs_send")
		withCheckoutTools(&p)
		testscript.Run(t, p)
	})
	feature("setup", func(t *testing.T) {
		testscript.Run(t, named(scriptParams(t, hop, "setup"), "sends", "hosts_own", "conversation"))
	})
	feature("cp", func(t *testing.T) {
		testscript.Run(t, named(gitParamsOver(t, hop, "cp"), "cut_short"))
	})
	feature("editor", func(t *testing.T) {
		testscript.Run(t, withEditor(named(scriptParams(t, hop, "editor"), "window")))
	})
	feature("git_login", func(t *testing.T) {
		testscript.Run(t, withForge(t, named(scriptParams(t, hop, "git_login"), "push")))
	})
}

// named narrows p to these scripts of its folder.
func named(p testscript.Params, names ...string) testscript.Params {
	for _, name := range names {
		p.Files = append(p.Files, filepath.Join(p.Dir, name+".txtar"))
	}
	p.Dir = ""
	return p
}

// TestBSDSessions covers what the holders do differently where there is no /proc.
func TestBSDSessions(t *testing.T) {
	t.Parallel()
	overBothHolders(t, func(t *testing.T, holder string) {
		runWithHolder(t, scriptParams(t, sandbox.BSD, "bsd_sessions"), holder)
	})
}
