package testscripts

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// running is a launch whose stdin and stdout the test holds.
type running struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr strings.Builder
}

func startWithPipes(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	r := &running{Cmd: cmd, stdin: stdin, stdout: bufio.NewReader(stdout)}
	cmd.Stderr = &r.stderr
	check(t, cmd.Start())
	return r
}

func TestKeeperHoldsNothingOfItsCaller(t *testing.T) {
	t.Parallel()
	need(t, "lsof")
	s := newSandbox(t, sandbox.InProcess)
	s.Env = append(s.Env, "HERDR_AGENT=claude", "HERDR_PANE_ID=p1", "CLAUDECODE=1", "ANTHROPIC_API_KEY=key")
	inherited, err := os.Create(s.Work + "/inherited")
	check(t, err)
	defer inherited.Close()
	first := s.Command("dl", "box", "--", "true")
	first.Stdin, first.ExtraFiles = inherited, []*os.File{inherited, inherited, inherited, inherited}
	stdoutOf(t, first) // returns only once nobody holds the pipes

	keepers := s.Keepers()
	if len(keepers) != 1 {
		t.Fatalf("the keepers are %q, want one", keepers)
	}
	keeper := keepers[0]
	if self, _ := procs.Find(os.Getpid()); keeper.Session == self.Session {
		t.Error("the keeper is in its caller's session")
	}
	for _, entry := range keeper.Environ() {
		if strings.HasPrefix(entry, "HERDR_") || strings.HasPrefix(entry, "CLAUDE") || strings.HasPrefix(entry, "ANTHROPIC") {
			t.Errorf("the keeper has %s", entry)
		}
	}
	// lsof fails over files that it cannot describe, and still lists the rest.
	open, _ := exec.Command("lsof", "-n", "-P", "-Fn", "-p", fmt.Sprint(keeper.Pid)).Output()
	if !strings.Contains(string(open), s.Bin("dl")) || strings.Contains(string(open), s.Work) {
		t.Errorf("the keeper should have its program open, and nothing in %s:\n%s", s.Work, open)
	}
	check(t, filepath.Walk(s.Short+"/run/dl", func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.IsDir() && info.Mode().Perm() != 0o700 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

// TestHundredLaunches starts cold, and keeps every launch running until all are.
// It is not parallel, since it takes the whole machine.
func TestHundredLaunches(t *testing.T) {
	for _, hop := range sandbox.Basic {
		t.Run(string(hop), func(t *testing.T) {
			if hop != usualHop {
				skipIfShort(t)
			}
			testHundredLaunches(t, newSandbox(t, hop))
		})
	}
}

func testHundredLaunches(t *testing.T, s *sandbox.Sandbox) {
	const report = `echo "${HERDR_AGENT-none} ${HERDR_PANE_ID-none} ${OWN-none} ${PWD##*/}"; exec cat`
	var launches []*running
	var wants []string
	for i := range 100 {
		dir := fmt.Sprint("dir", i)
		check(t, os.Mkdir(filepath.Join(s.Remote, dir), 0o700))
		cmd, want := s.Command("dl", "box", "-C", dir, "--", "sh", "-c", report), "none none none "+dir+"\n"
		if i%4 != 3 {
			cmd = s.Command("dl", "box", "-C", dir, "-e", "OWN", "--", "sh", "-c", report)
			cmd.Env = append(cmd.Env, fmt.Sprint("HERDR_AGENT=agent", i), fmt.Sprint("HERDR_PANE_ID=pane", i), fmt.Sprint("OWN=own", i))
			want = fmt.Sprintf("agent%d pane%[1]d own%[1]d %s\n", i, dir)
		}
		launches, wants = append(launches, startWithPipes(t, cmd)), append(wants, want)
	}
	for i, launch := range launches {
		if got, _ := launch.stdout.ReadString('\n'); got != wants[i] {
			t.Errorf("launch %d printed %q, want %q", i, got, wants[i])
		}
	}
	for i, launch := range launches {
		launch.stdin.Close()
		if err := launch.Wait(); err != nil || launch.stderr.Len() > 0 {
			t.Errorf("launch %d: %v: %s", i, err, &launch.stderr)
		}
	}
	if logins := s.Box.Logins(); logins > 25 {
		t.Errorf("%d logins, where each connection has room for ten sessions", logins)
	}
}

func TestStalledReaderStallsNoOther(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		const size = 8 << 20 // beyond every window and buffer on the way
		flood := []string{"box", "--", "head", "-c", fmt.Sprint(size), "/dev/zero"}
		stalled := startWithPipes(t, s.Command("dl", flood...))
		_, err := stalled.stdout.Peek(1)
		check(t, err)

		if n := len(stdoutOf(t, s.Command("dl", flood...))); n != size {
			t.Errorf("the other launch got %d bytes, want %d", n, size)
		}
		if n, err := io.Copy(io.Discard, stalled.stdout); n != size {
			t.Errorf("the stalled launch got %d bytes, want %d: %v", n, size, err)
		}
		check(t, stalled.Wait())
		if logins := s.Box.Logins(); logins != 1 {
			t.Errorf("%d logins: the launches did not share a connection", logins)
		}
	})
}

// TestCommandNeverRunsTwice cuts a slow link while a launch is on its way, and when
// the command has begun but dl cannot know it yet.
func TestCommandNeverRunsTwice(t *testing.T) {
	const onceBegun = -1
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		for i, cut := range []func(){s.Link.Reset, s.Link.Strand} {
			for _, after := range []time.Duration{100 * time.Millisecond, onceBegun} {
				stdoutOf(t, s.Command("dl", "box", "--", "true"))
				file := fmt.Sprintf("%s/runs-%d-%v", s.Remote, i, after)
				runs := func() int {
					data, _ := os.ReadFile(file)
					return len(data)
				}
				s.Link.Delay(400 * time.Millisecond)
				launch := startWithPipes(t, s.Command("dl", "box", "--timeout", "1s", "--", "sh", "-c", `echo >>"$0"`, file))
				if time.Sleep(after); after == onceBegun {
					procs.Eventually(func() bool { return runs() > 0 })
				}
				cut()
				s.Link.Delay(0)
				err := launch.Wait()
				s.Link.Reset()
				stdoutOf(t, s.Command("dl", "box", "--", "true"))
				if n := runs(); n > 1 || n == 0 && err == nil {
					t.Errorf("%s: %d runs, and dl ended with %v: %s", file, n, err, &launch.stderr)
				}
			}
		}
	})
}
