package daemon

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// On macOS a frozen holder with a full queue refuses connections, as one that is gone does.
func TestHolderThatTakesNoConnectionLivesWhileItsProcessDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	holder := exec.CommandContext(t.Context(), "cat")
	holder.Env = []string{"DL_SESSION_ID=ours"}
	in, inErr := holder.StdinPipe()
	out, outErr := holder.StdoutPipe()
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		t.Fatal(err)
	}
	defer holder.Wait() //nolint:errcheck // it ends with its input
	defer in.Close()
	// Its variables can be read once it runs.
	_, writeErr := in.Write([]byte("\n"))
	if _, err := out.Read(make([]byte, 1)); errors.Join(writeErr, err) != nil {
		t.Fatal(writeErr, err)
	}
	for id, lives := range map[string]bool{"ours": true, "stale": false} {
		if err := errors.Join(os.Mkdir(id, 0o700), writePid(filepath.Join(id, holderFile), holder.Process.Pid)); err != nil {
			t.Fatal(err)
		}
		if _, err := askBriefly(id, opLook); (err == nil) != lives {
			t.Errorf("session %s: got %v, want it to live: %v", id, err, lives)
		}
	}
}
