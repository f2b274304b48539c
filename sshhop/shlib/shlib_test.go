package shlib

import (
	"os/exec"
	"testing"
)

func TestCompact(t *testing.T) {
	const script = "# about\n\nf() {\n\t# why\n\techo \"$#\" ${1#x} # kept\n \n}\n"
	if got, want := Compact(script), "f() {\necho \"$#\" ${1#x} # kept\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATerminalStandsForASessionOnlyIfOneLeaderHasIt(t *testing.T) {
	const ps = `ps() { printf '%s Fri Jan 1 00:00:00 2027\n' "10 1 10 Ss ttys001" "11 1 11 S ttys001" "12 1 12 S ??" \
		"20 1 20 Ss ttys002" "21 1 21 S ttys002" "30 1 30 Ss ttys002"; }
`
	out, err := exec.CommandContext(t.Context(), "sh", "-c", ps+Snapshot()+`snapshot | cut -d ' ' -f 1 | xargs`).Output()
	if want := "10:1:10:10 11:1:11:10 12:1:12:12 20:1:20:20 21:1:21:21 30:1:30:30\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
