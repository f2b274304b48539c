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
		if p, found := procs.Find(cmd.Process.Pid); !found {
			t.Skip("there is no /proc")
		} else if p.State != 'T' {
			t.Fatalf("the program's state is %c", p.State)
		}
		if err := term.Signal(syscall.SIGCONT); err != nil {
			t.Fatal(err)
		}
	}
}
