package local

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// On a Mac with no developer tools, each run of git opens a dialog.
func TestOpenRunsGitOnlyInACheckout(t *testing.T) {
	top := t.TempDir()
	if err := cmp.Or(os.MkdirAll(top+"/repo/.git", 0o700), os.Mkdir(top+"/repo/sub", 0o700), os.Symlink("repo/sub", top+"/link")); err != nil {
		t.Fatal(err)
	}
	for dir, outside := range map[string]bool{".": true, "repo": false, "repo/sub": false, "link": false} {
		_, err := Open(t.Context(), Git{path: "/no/such/git", dir: filepath.Join(top, dir)})
		if errors.Is(err, ErrNoCheckout) != outside {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}
