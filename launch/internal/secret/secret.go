// Package secret is the one list of what looks like a secret. Such a file leaves
// this machine only if the user has asked for it.
package secret

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// names are patterns for the end of a path, in lower case.
var names = strings.Fields(`.env .env.* *.env .envrc .netrc .npmrc .pypirc .git-credentials id_rsa id_ed25519 *.key *.p12`)

// templates are the extensions of a file that shows a secret's form, and holds none.
var templates = strings.Fields(".example .sample .template")

var keyStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY`) })

// Name reports whether a path, with slashes, is that of a secret.
func Name(file string) bool {
	base := strings.ToLower(path.Base(file))
	return !slices.Contains(templates, path.Ext(base)) && slices.ContainsFunc(names, func(pattern string) bool {
		matches, _ := path.Match(pattern, base) // the patterns are constants
		return matches
	})
}

// File reports whether the file at name below dir looks like a secret, by that name
// or by its start. A link is judged by its name alone.
func File(dir, name string) bool {
	if Name(name) {
		return true
	}
	f, err := os.OpenFile(path.Join(dir, name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false // what cannot be read cannot be sent
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 64))
	return keyStart().Match(start)
}
