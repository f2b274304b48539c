package testscripts

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// clientScripts mostly wait for one of dl's own timers, or test what dl does on
// this machine. No host can change their outcome, so only the basic hops run them.
var clientScripts = []string{
	"chain", "keeper_edits", "keeper_heals", "limits_dead_link", "limits_slow_reader", "link_silent", "signal_survived", "spellings",
}

func TestHop(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		testscript.Run(t, only(t, scriptParams(t, hop, "hop"), hop, func(name string) bool {
			return slices.Contains(sandbox.Basic, hop) || !slices.Contains(clientScripts, name)
		}))
	})
}

// TestStartUpOfKnownHost runs the scripts about start-up files again, on a host that has run a launch
// before. A cold launch to such a host sends its probe ahead, where the first one does not.
func TestStartUpOfKnownHost(t *testing.T) {
	skipIfShort(t)
	overHops(t, []sandbox.Hop{sandbox.Native, "busybox"}, func(t *testing.T, hop sandbox.Hop) {
		p := only(t, scriptParams(t, hop, "hop"), hop, func(name string) bool { return strings.HasPrefix(name, "startup_") })
		andSetUp(&p, func(_ *testscript.Env, s *script) error {
			// That launch finds an empty home, as the script's files may be meant to fail one.
			away := s.Remote + ".away"
			return errors.Join(
				os.Rename(s.Remote, away), os.Mkdir(s.Remote, 0o700),
				s.Command("dl", "box", "--", "true").Run(), s.Command("dl", "disconnect").Run(),
				os.RemoveAll(s.Remote), os.Rename(away, s.Remote),
			)
		})
		testscript.Run(t, p)
	})
}

// TestLaunch runs the scripts whose outcome no transport can change.
func TestLaunch(t *testing.T) {
	t.Parallel()
	runScripts(t, usualHop, "launch")
}

// stdoutOf runs a command that must succeed and print nothing on stderr but progress.
func stdoutOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || progressLine.ReplaceAllString(stderr.String(), "") != "" {
		t.Fatalf("%.100s: %v: %s", cmd, err, &stderr)
	}
	return string(out)
}

// sameBytes shows only the first difference, since the texts may be huge.
func sameBytes(t *testing.T, what, got, want string) {
	t.Helper()
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	if got != want {
		t.Errorf("%s: %d bytes, want %d; from byte %d: %.60q, want %.60q", what, len(got), len(want), i, got[i:], want[i:])
	}
}

// noise returns the same n random bytes for the same seed.
func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // never fails
	return data
}

// awkwardWords are what shells like to alter, then seeded mixtures of them.
func awkwardWords() []string {
	words := []string{
		"", " ", "'", `"`, `\`, `\\`, `\'`, `a\`, `\n`, "!", "!!", "!$", "$HOME", "$(touch ran)", "`touch ran`", "${x",
		"\n", "a\nb\n\n", "\r", "\r\n", "\t", "*", "~", "~.", "\n~.", "#", ";", "&", "|", "{a,b}", "%s", "-n", "--", "a=b",
		"\x01", "\x03", "\x04", "\x11", "\x13", "\x1a", "\x1b[2J", "\x1e", "\x7f", "\x81\x88", "\xff\xfe", "\xc3", "é日本",
	}
	random, pieces := rand.New(rand.NewPCG(1, 2)), len(words)
	for range 200 {
		var word string
		for range 1 + random.IntN(8) {
			word += words[random.IntN(pieces)]
		}
		words = append(words, word)
	}
	return append(words, string(bytes.ReplaceAll(noise(1, 100_000), []byte{0}, []byte{'\''})))
}

func TestLoginShells(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		shells := []string{"bash"}
		if slices.Contains(sandbox.Basic, hop) {
			shells = append(shells, "dash", "zsh", "fish", "tcsh")
		}
		for _, shell := range shells {
			t.Run(shell, func(t *testing.T) {
				t.Parallel()
				need(t, shell)
				s := newSandbox(t, hop)
				s.Box.Shell = shell
				check(t, s.Box.Restart())
				testWordsArrive(t, s)
			})
		}
	})
}

// testWordsArrive runs a command that only the interactive PATH has.
func testWordsArrive(t *testing.T, s *sandbox.Sandbox) {
	const save = "#!/bin/sh\nprintf '%s\\0' \"$VALUE\" \"$@\" >words; exit 7\n"
	check(t, os.WriteFile(s.Remote+"/save", []byte(save), 0o600))
	// A child writes the program: a fork of ours could hold it open, and exec refuses that.
	stdoutOf(t, s.Command("install", s.Remote+"/save", s.Remote+"/.local/bin"))
	words := awkwardWords()
	value := strings.Join(words[:100], "")
	s.Env = append(s.Env, "VALUE="+value)
	// The first launch to a host, a warm one and a later cold one each start their shells in another way.
	for i, mode := range []string{"-T", "-t", "-T", "-t"} {
		if i > 1 {
			check(t, s.Command("dl", "disconnect").Run())
		}
		pane, err := terminal.Start(s.Command("dl", append([]string{"box", mode, "-e", "VALUE", "--", "save"}, words...)...))
		check(t, err)
		defer pane.Close()
		if status, err := pane.Wait(); status != 7 || pane.Output() != "" {
			t.Fatalf("%s: status %d, %v, and the output %.500q", mode, status, err, pane.Output())
		}
		got, err := os.ReadFile(s.Remote + "/words")
		check(t, err)
		sameBytes(t, mode, string(got), value+"\x00"+strings.Join(words, "\x00")+"\x00")
		check(t, os.Remove(s.Remote+"/words"))
	}
}

func TestStreamsAreBinaryClean(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		// The larger size is beyond a channel's window.
		for _, size := range []int{1, 3 << 20} {
			in, errs := noise(1, size), noise(2, size)
			check(t, os.WriteFile(s.Remote+"/errs", errs, 0o600))
			var stdout, stderr strings.Builder
			cmd := s.Command("dl", "box", "--", "sh", "-c", "cat errs >&2 & cat; wait")
			cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(in), &stdout, &stderr
			check(t, cmd.Run())
			sameBytes(t, "stdout", stdout.String(), string(in))
			sameBytes(t, "stderr", stderr.String(), string(errs))
		}
	})
}

func TestTailOfOutputIsKept(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		want := strings.Repeat("0123456789", 20_000)
		check(t, os.WriteFile(s.Remote+"/digits", []byte(want), 0o600))
		for range 3 {
			for _, mode := range []string{"-T", "-t"} {
				sameBytes(t, mode, stdoutOf(t, s.Command("dl", "box", mode, "--", "cat", "digits")), want)
			}
		}
	})
}

func TestTerminalBytesAreUnaltered(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		// A tilde after Enter is the one key that dl reads.
		keys := strings.ReplaceAll(string(noise(3, 50_000)), "~", "x~")
		screen := "\x1b]0;title\a\x1b]9;4;1\a\x1b[?1049h" + string(noise(4, 50_000)) + "\x1e"
		check(t, os.WriteFile(s.Remote+"/screen", []byte(screen), 0o600))
		pane, err := terminal.Start(s.Command("dl", "box", "--", "sh", "-c",
			"stty raw -echo -iexten; printf raw; head -c "+strconv.Itoa(len(keys))+" >keys; cat screen"))
		check(t, err)
		defer pane.Close()
		_, err = pane.Expect("raw")
		check(t, err)
		check(t, pane.Type(keys))
		if status, err := pane.Wait(); status != 0 || err != nil {
			t.Fatalf("status %d, %.500v", status, err)
		}
		got, err := os.ReadFile(s.Remote + "/keys")
		check(t, err)
		sameBytes(t, "keys", string(got), keys)
		sameBytes(t, "screen", pane.Output(), "raw"+screen)
	})
}
