package shell

import (
	"os/exec"
	"strings"
	"testing"
)

// A terminal that a start-up file has put back in line mode takes 1024 bytes on macOS.
func TestSupervisorIsOneShortLine(t *testing.T) {
	for _, pty := range []bool{false, true} {
		if line := Supervisor(NewNonce(), pty); len(line) >= 1024 || strings.Index(line, "\n") != len(line)-1 {
			t.Errorf("with pty %v, %d bytes: %q", pty, len(line), line)
		}
	}
}

func TestSupervisorReportsAMissingPty(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		cmd := exec.CommandContext(t.Context(), sh, "-c", Supervisor(NewNonce(), true))
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != NoPty || len(out) > 0 {
			t.Errorf("status %d, output %q", cmd.ProcessState.ExitCode(), out)
		}
	})
}
