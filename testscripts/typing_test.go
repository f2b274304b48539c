package testscripts

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// TestTyping runs the scripts in which keys show ahead of their echo. Only the
// measuring of the link depends on the hop, and only a session on the holder.
func TestTyping(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		overBothHolders(t, func(t *testing.T, holder string) {
			p := only(t, scriptParams(t, hop, "typing"), hop, func(name string) bool {
				if holder != ownHolder {
					return hop == usualHop && name == "session"
				}
				return hop == usualHop || strings.HasPrefix(name, "measured")
			})
			p.Cmds["herdr"], p.Cmds["screen"] = cmdHerdr, plain(1, cmdScreen)
			andSetUp(&p, func(_ *testscript.Env, s *script) error { return installBoxedAgent(s.Sandbox) })
			runWithHolder(t, p, holder)
		})
	})
}

// installBoxedAgent makes boxed.sh the claude on box.
func installBoxedAgent(s *sandbox.Sandbox) error {
	agent, err := os.ReadFile(filepath.Join("testdata", "typing", "boxed.sh"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Remote, ".local", "bin", "claude"), agent, 0o700)
}

// guessed types one character after another, each into a silent link, until one shows all
// the same. The earlier ones let dl see an echo, or make up for a busy machine.
func cmdGuessed(ts *testscript.TestScript, _ []string) {
	const silence = 100 * time.Millisecond
	s, sequences := scriptOf(ts), regexp.MustCompile(`\x1b(\[[ -?]*[@-~]|\][^\a\x1b]*|[ -/]*[0-~])`)
	term := s.terminals[""]
	// These are in no other output of the scripts' programs. Q and Z are left for the scripts.
	for char := range strings.SplitSeq("ABDFGHJKLMOPUVWXY0123456789", "") {
		before := len(term.Output())
		shows := func() bool { return strings.Contains(sequences.ReplaceAllString(term.Output()[before:], ""), char) }
		s.Link.Silence()
		ts.Check(term.Type(char))
		time.Sleep(silence)
		guessed := shows()
		if s.Link.Up(); guessed {
			return
		}
		if !procs.Eventually(shows) {
			break
		}
	}
	ts.Fatalf("no key showed before its echo: %q", term.Output())
}
