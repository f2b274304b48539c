package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

func TestPersist(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		// On the other hosts, one script takes the holder's shell code from start to end. BusyBox also lends an ssh-agent.
		keep := func(name string) bool {
			return slices.Contains(sandbox.Basic, hop) || name == "ending" || hop == "busybox" && name == "agent_kept"
		}
		overBothHolders(t, func(t *testing.T, holder string) {
			runWithHolder(t, only(t, scriptParams(t, hop, "persist"), hop, keep), holder)
		})
	})
}

// TestSessions runs the scripts whose outcome no transport can change.
func TestSessions(t *testing.T) {
	t.Parallel()
	overBothHolders(t, func(t *testing.T, holder string) {
		runWithHolder(t, applying(t, scriptParams(t, usualHop, "sessions"), usualHop), holder)
	})
}

// window is a tmux of the user's own. It stands for a terminal, since it can
// tell what is on the screen.
type window struct {
	t *testing.T
	s *sandbox.Sandbox
}

func (w window) tmux(args ...string) string {
	w.t.Helper()
	return stdoutOf(w.t, w.s.Command("tmux", append([]string{"-f", "/dev/null", "-S", w.s.Short + "/window"}, args...)...))
}

func (w window) await(what string, shows func(screen string) bool) {
	w.t.Helper()
	var screen string
	if !procs.Eventually(func() bool {
		screen = strings.TrimSpace(w.tmux("capture-pane", "-p"))
		return shows(screen)
	}) {
		w.t.Fatalf("the screen never showed %s:\n%s", what, screen)
	}
}

// awaitSize is needed since tmux holds back a resize that closely follows another.
func (w window) awaitSize(tty string, rows, columns int) {
	w.t.Helper()
	w.await("the new size", func(string) bool {
		return stdoutOf(w.t, exec.Command("sh", "-c", `stty size <"$0"`, tty)) == fmt.Sprintln(rows, columns)
	})
}

// counter numbers each line that it hears, on a screen that holds them all.
const counter = `#!/bin/sh
stty -echo; echo "pid $$ on $(tty)"; n=0
while read -r word; do
	[ "$word" = quit ] && exit 42
	echo "$((n += 1)) $word $(stty size)"
done
`

func TestTwentyCuts(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		overBothHolders(t, func(t *testing.T, holder string) { testTwentyCuts(t, hop, holder) })
	})
}

func testTwentyCuts(t *testing.T, hop sandbox.Hop, holder string) {
	need(t, "tmux")
	if holder != ownHolder {
		skipIfShort(t)
	}
	s := newSandbox(t, hop)
	check(t, useHolder(s, holder))
	check(t, os.WriteFile(s.Remote+"/claude", []byte(counter), 0o600))
	stdoutOf(t, s.Command("install", s.Remote+"/claude", s.Remote+"/.local/bin"))
	check(t, s.Ordinary())
	w := window{t, s}
	w.tmux("new-session", "-d", "-x", "150", "-y", "30", "env", "PS1=pane>", "sh", "-i")
	defer w.tmux("kill-server")
	w.tmux("send-keys", "aid box --claude --persist", "Enter")
	var want, agentTTY string
	w.await("the agent", func(screen string) bool {
		want = screen
		// Before the agent, the screen may show a note of dl's that has "on box" in it.
		_, name, started := strings.Cut(screen, " on /dev/")
		agentTTY = "/dev/" + name
		return started
	})
	pane, err := strconv.Atoi(strings.TrimSpace(w.tmux("display", "-p", "#{pane_pid}")))
	check(t, err)
	tty := strings.TrimSpace(w.tmux("display", "-p", "#{pane_tty}"))
	stopProbing := probeThroughout(t, s, pane, "claude")
	defer stopProbing()

	cuts := 20
	if testing.Short() {
		cuts = 5 // each kind of cut, and one more after the silent one
	}
	for n := 1; n <= cuts; n++ {
		if n%4 == 0 {
			s.Link.Silence()
		} else {
			s.Link.Down()
		}
		notices := 1
		if holder == tmuxHolder {
			notices = n // they stay on the normal screen, which tmux leaves while it is away
		}
		w.await("the drop", func(screen string) bool { return strings.Count(screen, "lost the connection") == notices })
		w.tmux("send-keys", "offline", "Enter", ";", "resize-window", "-x", strconv.Itoa(150+n), "-y", "50")
		w.awaitSize(tty, 50, 150+n)
		s.Link.Up()
		w.await("the agent again", func(screen string) bool { return screen == want })
		w.awaitSize(agentTTY, 50, 150+n)
		w.tmux("send-keys", fmt.Sprint("word", n), "Enter")
		want += fmt.Sprintf("\n%d word%[1]d 50 %d", n, 150+n)
		w.await(want, func(screen string) bool { return screen == want })
	}

	stopProbing()
	w.tmux("send-keys", "quit", "Enter")
	w.await("the prompt", func(screen string) bool { return strings.HasSuffix(screen, "pane>") })
	w.tmux("send-keys", "echo status $?", "Enter")
	w.await("the status", func(screen string) bool {
		return strings.Contains(screen, want) && strings.Contains(screen, "status 42")
	})
}

func probeThroughout(t *testing.T, s *sandbox.Sandbox, pane int, agent string) (stop func()) {
	done := make(chan struct{})
	var probing sync.WaitGroup
	probing.Go(func() {
		for {
			if seen, err := s.Probe(pane); seen != agent || err != nil {
				t.Errorf("herdr would see %s (%v)", seen, err)
				return
			}
			select {
			case <-done:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		probing.Wait()
	})
}

// TestTmuxIsInvisible runs with the tmux on PATH, and with the one that
// DL_TEST_NEW_TMUX names.
func TestTmuxIsInvisible(t *testing.T) {
	t.Parallel()
	need(t, "tmux")
	system, _ := exec.LookPath("tmux")
	for tmux := range strings.FieldsSeq(system + " " + os.Getenv("DL_TEST_NEW_TMUX")) {
		version := strings.TrimSpace(strings.TrimPrefix(stdoutOf(t, exec.Command(tmux, "-V")), "tmux"))
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t, sandbox.InProcess)
			check(t, os.Symlink(tmux, s.Remote+"/.local/bin/tmux"))
			check(t, useHolder(s, tmuxHolder))
			testTmuxIsInvisible(t, s, version >= "3.4")
		})
	}
}

// mirror prints each file that the test puts down, and saves the keys that it gets.
const mirror = `seq 100; stty raw -echo; cat </dev/tty >keys & echo begun
until [ -e quit ]; do [ -e say ] && cat say && rm say; sleep 0.02; done; kill $!`

func testTmuxIsInvisible(t *testing.T, s *sandbox.Sandbox, links bool) {
	s.Env = append(s.Env, "TERM=xterm-256color")
	pane, err := terminal.Start(s.Command("dl", "box", "--persist", "--", "sh", "-c", mirror))
	check(t, err)
	defer pane.Close()
	expect := func(pattern string) {
		t.Helper()
		_, err := pane.Expect(pattern)
		check(t, err)
	}
	say := func(text, shown string) {
		t.Helper()
		procs.Eventually(func() bool { _, err := os.Stat(s.Remote + "/say"); return err != nil })
		check(t, os.WriteFile(s.Remote+"/next", []byte(text), 0o600))
		check(t, os.Rename(s.Remote+"/next", s.Remote+"/say"))
		expect(shown)
	}
	press := func(keys string) {
		t.Helper()
		check(t, pane.Type(keys))
		var got []byte
		if !procs.Eventually(func() bool { got, _ = os.ReadFile(s.Remote + "/keys"); return strings.HasSuffix(string(got), keys) }) {
			t.Fatalf("the command got %q, want %q last", got, keys)
		}
	}

	expect("begun")
	if host, _ := os.Hostname(); strings.Contains(pane.Output(), "]0;"+host) {
		t.Error("the holder set a title of its own")
	}
	say("\x1b]0;✳ working\a", `\x1b\][02];✳ working`)
	say("\x1b[38;2;1;2;3mcolour\x1b[m", `38[;:]2[;:]+1[;:]2[;:]3mcolour`)
	say("\x1b]52;c;aGk=\a", `\x1b\]52;c?;aGk=`)
	say("\a", `\a`)
	if links {
		say("\x1b]8;;https://example.com/\x1b\\link\x1b]8;;\x1b\\", `\x1b\]8;[^;]*;https://example.com/`)
	}
	press("\x02c") // tmux's prefix
	press("\x1b")
	press("\x1b[13;2u") // Shift-Enter

	// The wheel scrolls back, and the next key is not lost.
	check(t, pane.Type(strings.Repeat("\x1b[<64;5;5M", 12)))
	expect(`(?:\n|H)50\b`)
	press("k")
	check(t, pane.Type(strings.Repeat("\x1b[5;2~", 3))) // Shift-PageUp
	expect(`(?:\n|H)25\b`)
	press("l")
	say("selectable", "selectable")
	check(t, pane.Type("\x1b[<0;1;2M\x1b[<32;2;2M")) // a drag, which copies
	expect(`\b90\b`)
	check(t, pane.Type("\x1b[<32;3;3M\x1b[<0;3;3m"))
	expect(`\x1b\]52;c?;\w`)
	press("m")

	say("\x1b[?2004h\x1b[?1000h\x1b[?1006h\x1b[?1004hmodes", "modes")
	press("\x1b[200~pasted\x1b[201~")
	press("\x1b[<0;3;4M\x1b[<0;3;4m")
	press("\x1b[<64;5;5M")
	press("\x1b[O")
	press("\x1b[I")
	for _, request := range []string{"\x1b[?1004h", "\x1b[?2004h", "\x1b[?1006h", "\x1b[>4;"} {
		if !procs.Eventually(func() bool { return strings.Contains(pane.Output(), request) }) {
			t.Errorf("the terminal never got %q", request)
		}
	}

	check(t, os.WriteFile(s.Remote+"/quit", nil, 0o600))
	if status, err := pane.Wait(); status != 0 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
}
