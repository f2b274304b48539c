package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Releases lists the released commits of the repository at root, oldest first.
func Releases(root string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(root, ".ci", "releases"))
	return strings.Fields(string(list)), err
}

// ErrNoRelease means that the repository's history lacks a released commit.
var ErrNoRelease = errors.New("git does not have the release")

// BuildRelease builds a commit of the repository at root in the empty folder dir, with a
// holder for this platform only. It returns the folder of its aid and dl.
func BuildRelease(root, commit, dir string) (string, error) {
	archive, err := exec.Command("git", "-C", root, "archive", commit).Output()
	if err != nil {
		return "", fmt.Errorf("%w %s; is this a shallow clone? %w", ErrNoRelease, commit, err)
	}
	unpack := exec.Command("tar", "-x", "-f", "-", "-C", dir)
	unpack.Stdin = bytes.NewReader(archive)
	build := exec.Command("make", "-C", dir, "build", "PLATFORMS="+runtime.GOOS+"-"+runtime.GOARCH)
	build.Env = append(os.Environ(), "GOFLAGS=-trimpath", "CGO_ENABLED=0") // all its steps then share Go's cache with this build
	for _, step := range []*exec.Cmd{unpack, build} {
		if out, err := step.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", step, err, out)
		}
	}
	return filepath.Join(dir, "bin"), nil
}
