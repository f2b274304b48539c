package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"aid/testscripts/needs"
)

// macOS has no timeout, so perl takes its place. A child that outlived the limit would hold the pipe, and this test, open.
func TestWithinWithPerl(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	for _, tool := range []string{"git", "perl", "sh", "sleep"} {
		if err := os.Symlink(needs.Program(t, tool), filepath.Join(bin, tool)); err != nil {
			t.Fatal(err)
		}
	}
	script := job{function: `
		within 600 sh -c 'echo "$0"' 'a  b' && ! within 600 sh -c 'exit 3' && ! within 600 no-such-program &&
		! within 1 sh -c 'sleep 3600; :' && echo ended`}.script()
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "sh"), "-c", script)
	cmd.Env = []string{"PATH=" + bin}
	if out, err := cmd.Output(); err != nil || string(out) != "a  b\nended\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
