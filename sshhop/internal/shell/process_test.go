package shell

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestEndReachesOtherGroups(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	overEverySh(t, func(t *testing.T, sh string) {
		// Without /proc, as on macOS, the script asks ps.
		for _, proc := range []string{"/proc/", "/absent/"} {
			// Job control gives each job a group of its own. All of them hold stdout.
			family := exec.CommandContext(t.Context(), bash, "-c", `set -m; sleep 60 & (trap '' TERM; echo ready; exec sleep 60) & wait`)
			family.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			stdout, _ := family.StdoutPipe()
			if err := family.Start(); err != nil {
				t.Fatal(err)
			}
			_, _ = bufio.NewReader(stdout).ReadString('\n')
			go family.Process.Wait() //nolint:errcheck // reaps it, as a supervisor would
			const absentPID = 1 << 30
			script := strings.ReplaceAll(Process{PID: family.Process.Pid, Supervisor: absentPID}.End("TERM"), "/proc/", proc)
			for _, want := range []int{0, AlreadyGone} {
				end := exec.CommandContext(t.Context(), sh, "-s")
				end.Stdin = strings.NewReader(script)
				if _ = end.Run(); end.ProcessState.ExitCode() != want {
					t.Errorf("with %s: status %d, want %d", proc, end.ProcessState.ExitCode(), want)
				}
			}
			limit := time.AfterFunc(10*time.Second, func() { _ = stdout.Close() })
			if _, _ = io.Copy(io.Discard, stdout); !limit.Stop() {
				t.Errorf("with %s: a process is left", proc)
			}
		}
	})
}

// A host with no setsid leaves a command in the server's process group.
func TestSignalSparesAGroupThatIsNotOurs(t *testing.T) {
	const server = `trap 'echo server' HUP; sh -c 'sleep 60 & echo $$; wait'; echo over`
	// Under nohup HUP is ignored. A handler here keeps the children from inheriting that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	overEverySh(t, func(t *testing.T, sh string) {
		for _, script := range []func(Process, string) string{Process.Signal, Process.End} {
			cmd := exec.CommandContext(t.Context(), sh, "-c", server)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			process := Process{Supervisor: 1 << 30}
			if _, err := fmt.Fscanln(stdout, &process.PID); err != nil {
				t.Fatal(err)
			}
			// The last process in the listing has ended by the time that it is looked at.
			text := strings.Replace(script(process, "HUP"), "/proc/[0-9]*", "/proc/[0-9]* /proc/0", 1)
			if err := exec.CommandContext(t.Context(), sh, "-c", text).Run(); err != nil {
				t.Error(err)
			}
			// The command's child holds stdout until the signal reaches it too.
			limit := time.AfterFunc(patience, func() { _ = stdout.Close() })
			if said, _ := io.ReadAll(stdout); !limit.Stop() || string(said) != "over\n" {
				t.Errorf("a child is left, or the server was signalled: %q", said)
			}
			_ = cmd.Wait()
		}
	})
}

// Without /proc, as on macOS, only its terminal shows that an orphan in a group of its own is the command's.
func TestEndFindsAnOrphanByItsTerminal(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		run := func(script string) string {
			out, _ := exec.CommandContext(t.Context(), sh, "-c", strings.ReplaceAll(script, "/proc/", "/absent/")).Output()
			return string(out)
		}
		start := func() (s *ptySession, p Process, job int) {
			s = startOnPty(t, sh, asRequested, true)
			s.launch("bash", "-c", `(set -m; nohup sleep 600 >/dev/null 2>&1 & echo $$ $PPID $! >pids); echo ready; exec cat`)
			s.expect("ready")
			pids, _ := os.ReadFile(filepath.Dir(sh) + "/pids")
			if _, err := fmt.Sscan(string(pids), &p.PID, &p.Supervisor, &job); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() {
				if runs(job) {
					_ = syscall.Kill(job, syscall.SIGKILL)
				}
			})
			return s, p, job
		}
		_, _, stranger := start()

		_, p, job := start()
		if run(p.End("TERM")); runs(job) {
			t.Error("the job has outlived its running command")
		}

		s, p, job := start()
		snapshot := run(p.Signal("TERM"))
		s.expect(s.Nonce.note("exit 143"))
		<-s.ended
		// This line stands for an earlier process that had the stranger's id.
		snapshot += fmt.Sprintf("%[1]d:1:%[1]d:%d Jan1-00:00:00-2001\n", stranger, p.Supervisor)
		if run(p.EndRemains("TERM", snapshot)); runs(job) {
			t.Error("the job has outlived its terminal")
		}
		if !runs(stranger) {
			t.Error("another session's job was ended")
		}
	})
}

func runs(pid int) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output() //nolint:noctx // also for clean-ups
	return len(state) > 0 && !bytes.Contains(state, []byte("Z"))
}
