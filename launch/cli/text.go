package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/textfile"
	"aid/sshhop/shellword"
)

// ShellLine is words as a user would type them.
func ShellLine(words []string) string { return shellword.Line(words) }

// ReadText reads a text file of at most 1 MiB, however its editor saved it.
func ReadText(path string) (string, error) {
	path = expandHome(path)
	dir, _ := os.Getwd() // without one, a relative path cannot be read either
	if err := local.CheckLinks(localhost.Machine{Environ: os.Environ(), Dir: dir}, path); err != nil {
		return "", err
	}
	return textfile.Read(path)
}

// ReadInput is ReadText for a stream.
func ReadInput(r io.Reader) (string, error) { return textfile.ReadFrom(r) }

// expandHome expands a leading ~/, which a shell leaves after "=" and in a half-typed line.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}
