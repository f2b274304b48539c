package daemon

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// The bits of a wait status mean the same on Linux and macOS.
func TestOnlyAnExitOrASignalEndsTheCommand(t *testing.T) {
	const stopped = 0x7f
	for state, want := range map[syscall.WaitStatus]int{0: 0, 7 << 8: 7, 255 << 8: 255, 9: 137, 0x80 | 3: 131} {
		if status, ended := exitStatus(state); status != want || !ended {
			t.Errorf("%#x: got %d, %v; want %d", state, status, ended, want)
		}
	}
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGTSTP, syscall.SIGTTIN} {
		if status, ended := exitStatus(syscall.WaitStatus(signal)<<8 | stopped); ended {
			t.Errorf("%v has ended it, with %d", signal, status)
		}
	}
}

func TestACommandThatStopsIsResumed(t *testing.T) {
	h := startHolder(t, "now", "kill -STOP $$; kill -TSTP 0; exit 7")
	h.await("status")
	if status, _ := os.ReadFile(filepath.Join(h.dir, "status")); string(status) != "7\n" {
		t.Errorf("its status is %q", status)
	}
}
