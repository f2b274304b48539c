package shell

import (
	"bufio"
	"io"
	"os/exec"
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
