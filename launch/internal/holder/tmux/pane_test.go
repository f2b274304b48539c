package tmux

import (
	"os"
	"path/filepath"
	"testing"

	"aid/sshhop/shlib"
	"aid/sshhop/shlib/shtest"
)

func TestACommandThatStopsIsResumedUnderBash3(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"pane.sh": "tmux() { case $* in *pane_path*) echo dl-ended ;; esac; }\n" + shlib.JobControl() + shlib.Snapshot() + paneScript,
		"launch":  "kill -STOP $$; exit 7",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	shtest.RunInBash3(t, dir, "pane.sh")
	if status, _ := os.ReadFile(filepath.Join(dir, "status")); string(status) != "7\n" {
		t.Errorf("the status is %q", status)
	}
}
