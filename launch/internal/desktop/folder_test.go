package desktop

import (
	"os"
	"os/exec"
	"testing"
)

// A session's command may start only with its first attach, whose relay makes the folder too.
func TestSessionSetupUsesAFolderThatIsThereAlready(t *testing.T) {
	for features, check := range map[Features]string{
		{Browser: true}: `[ -x "$BROWSER" ]`,
		{Ports: true}:   `[ -e desktop.v1/ports.v1 ]`,
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "mkdir desktop.v1\n"+SessionSetup(features, `"$PWD"`)+check)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %v: %s", features, err, out)
		}
	}
}
