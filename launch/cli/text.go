package cli

import (
	"aid/launch/internal/shellword"
	"aid/launch/internal/textfile"
)

// ShellLine is words as a user would type them.
func ShellLine(words []string) string { return shellword.Line(words) }

// ReadText reads a text file of at most 1 MiB, however its editor saved it.
func ReadText(path string) (string, error) { return textfile.Read(path) }
