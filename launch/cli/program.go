package cli

import (
	"os"
	"os/exec"
	"path/filepath"

	"aid/launch"
)

// OneFolderHint is the next step if one of the two programs cannot run the other.
const OneFolderHint = "aid and dl belong in one folder; make install puts them there"

// FindProgram returns the aid or dl beside this program, or else the one on PATH.
func FindProgram(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", &launch.Error{Code: 127, Msg: "cannot find " + name + ", beside " + filepath.Base(os.Args[0]) + " or on PATH", Hint: OneFolderHint}
	}
	return path, nil
}
