package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"aid/sshhop/environ"
)

func TestMacHostReachesItsToolsButNotItsDesktop(t *testing.T) {
	root, p := t.TempDir(), Programs{t.TempDir()}
	wants := map[string]string{
		"bin/ls": "bin/ls", "usr/sbin/lsof": "usr/sbin/lsof", "usr/bin/false": "usr/bin/false",
		"usr/bin/open": "usr/bin/false", "usr/bin/osascript": "usr/bin/false", "usr/bin/pbpaste": "usr/bin/false", "usr/bin/security": "usr/bin/false",
	}
	var err error
	for tool := range wants {
		file := filepath.Join(root, tool)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o700))
	}
	if err = errors.Join(err, p.linkTools("darwin", root)); err != nil {
		t.Fatal(err)
	}
	for tool, want := range wants {
		if got, err := os.Readlink(environ.LookPath(p.HostEnv("darwin"), filepath.Base(tool))); got != filepath.Join(root, want) {
			t.Errorf("%s leads to %q (%v), want %s", tool, got, err, want)
		}
	}
}
