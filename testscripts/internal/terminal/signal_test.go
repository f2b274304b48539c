package terminal

import (
	"os/exec"
	"syscall"
	"testing"

	"aid/testscripts/internal/procs"
)

func TestProgramHasStoppedWhenSignalReturns(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	term, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer term.Close()
	for range 100 {
		if err := term.Signal(syscall.SIGSTOP); err != nil {
			t.Fatal(err)
		}
		if p, _ := procs.Find(cmd.Process.Pid); !p.Stopped {
			t.Fatal("the program has not stopped")
		}
		if err := term.Signal(syscall.SIGCONT); err != nil {
			t.Fatal(err)
		}
	}
}
