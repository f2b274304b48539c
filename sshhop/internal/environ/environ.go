// Package environ reads an environment that is held as a value.
package environ

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Get returns the last value of name, or "".
func Get(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value
		}
	}
	return ""
}

// LookPath finds a program on env's PATH, or returns "". Relative entries are
// passed over, so that a cloned repository cannot supply the program.
func LookPath(env []string, name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	for _, dir := range filepath.SplitList(Get(env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}
