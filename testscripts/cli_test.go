package testscripts

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCLI(t *testing.T) {
	t.Parallel()
	p := scriptParams(t, usualHop, "cli")
	p.Cmds["refused"] = plain(3, cmdRefused)
	testscript.Run(t, p)
}

// refused MESSAGE HINT PROGRAM ARG... wants a usage error: status 2, nothing on
// stdout, and on stderr just two lines, which hold MESSAGE and HINT.
func cmdRefused(ts *testscript.TestScript, args []string) {
	message, hint, program := args[0], args[1], args[2]
	cmdExits(ts, append([]string{"2"}, args[2:]...))
	lines := strings.Split(ts.ReadFile("stderr"), "\n")
	if ts.ReadFile("stdout") != "" || len(lines) != 3 ||
		!strings.HasPrefix(lines[0], program+": ") || !strings.Contains(lines[0], message) ||
		!strings.HasPrefix(lines[1], "hint: ") || !strings.Contains(lines[1], hint) {
		ts.Fatalf("want only an error with %q and a hint with %q", message, hint)
	}
}
