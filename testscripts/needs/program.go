package needs

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program. Without it the test skips, or fails in CI, which
// installs all that the tests use. BusyBox is the exception there, since only Linux has it.
func Program(t testing.TB, name string) string {
	t.Helper()
	if name == "busybox" {
		Linux(t, "BusyBox")
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}
