package localhost

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestRunDirIsPrivateAndShort(t *testing.T) {
	for name, spoil := range map[string]func(run string) (string, error){
		"open to others": func(run string) (string, error) {
			return run, errors.Join(os.Mkdir(run+"/dl", 0o700), os.Chmod(run+"/dl", 0o777))
		},
		"a link": func(run string) (string, error) { return run, os.Symlink(run, run+"/dl") },
		"too long": func(run string) (string, error) {
			run = filepath.Join(run, strings.Repeat("x", maxRunDir))
			return run, os.Mkdir(run, 0o700)
		},
		"missing": func(run string) (string, error) { return run + "/none", nil },
	} {
		t.Run(name, func(t *testing.T) {
			tmp, err := os.MkdirTemp("/tmp", "dl") // t.TempDir's is too long
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(tmp)
			run, err := spoil(tmp)
			if err != nil {
				t.Fatal(err)
			}
			m := Machine{Environ: []string{"XDG_RUNTIME_DIR=" + run, "TMPDIR=" + tmp}}
			if got, want := m.RunDir(), tmp+"/dl-"+strconv.Itoa(os.Geteuid()); got != want {
				t.Errorf("RunDir is %s, want %s", got, want)
			}
		})
	}
}
