// Package builds has the builds of the holder that this dl carries.
//
// None is in the repository, so a plain go build gives a dl that has none. The
// program in pack makes them, and an overlay that adds them to the folder files.
package builds

import (
	"embed"
	"strings"
)

//go:embed files
var files embed.FS

// Names lists the builds. Each is named OS-ARCH.DIGEST, with the SHA-256 of the program.
func Names() []string {
	var names []string
	entries, _ := files.ReadDir("files") // it is embedded
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".gz"); ok {
			names = append(names, name)
		}
	}
	return names
}

// Gzipped returns the build of that name.
func Gzipped(name string) ([]byte, error) { return files.ReadFile("files/" + name + ".gz") }
