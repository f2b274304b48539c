package flagword

import "testing"

func TestName(t *testing.T) {
	for field, want := range map[string]string{
		"Rm": "rm", "TTY": "tty", "DryRun": "dry-run", "SSHConfig": "ssh-config", "ForceTTY": "force-tty", "ForwardX11": "forward-x-11",
	} {
		if got := Name(field); got != want {
			t.Errorf("Name(%q) = %q, want %q", field, got, want)
		}
	}
}
