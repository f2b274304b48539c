package cli

import (
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/shellword"
	"aid/launch/internal/textfile"
)

// ShellLine is words as a user would type them.
func ShellLine(words []string) string { return shellword.Line(words) }

// ReadText reads a text file of at most 1 MiB, however its editor saved it.
func ReadText(path string) (string, error) { return textfile.Read(expandHome(path)) }

// expandHome expands a leading ~/, which a shell leaves after "=" and in a half-typed line.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}
