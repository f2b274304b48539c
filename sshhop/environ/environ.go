// Package environ reads an environment that is held as a list of NAME=value
// entries. As for os/exec, the last entry for a name is the one that counts.
package environ

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Lookup returns the value of name, and whether it has one.
func Lookup(env []string, name string) (value string, ok bool) {
	for _, entry := range slices.Backward(env) {
		if key, value, found := strings.Cut(entry, "="); found && key == name {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of name, or "".
func Get(env []string, name string) string {
	value, _ := Lookup(env, name)
	return value
}

// Without returns a copy of env that has no entry for any of names.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// IsName reports whether a POSIX shell can hold a variable of this name.
func IsName(name string) bool {
	for i, c := range []byte(name) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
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
