// Package shlib has the POSIX sh functions that sshhop's own scripts share with
// those of its callers. Each library's text begins with how to use it.
package shlib

import (
	_ "embed"
	"strings"
)

var (
	//go:embed jobs.sh
	jobs string
	//go:embed process.sh
	process string
	//go:embed snapshot.sh
	snapshot string
	//go:embed family.sh
	family string
)

// JobControl returns the functions with which a shell runs one command on a
// terminal, resumes it when it stops, and learns its status.
func JobControl() string { return jobs }

// Process returns the functions that look at one process.
func Process() string { return process }

// Snapshot returns the functions that list the processes of a host with no /proc.
func Snapshot() string { return snapshot }

// ProcessFamily returns those of Process and Snapshot, and the functions that end a command and all that it started.
func ProcessFamily() string { return process + snapshot + family }

// Compact drops a script's comment lines, blank lines and indentation, which a
// shell that reads a pipe would take in one byte at a time. It does not parse: no
// line of a quoted string or a here-document may look like one of those.
func Compact(script string) string {
	var out strings.Builder
	out.Grow(len(script))
	for line := range strings.Lines(script) {
		if line = strings.TrimLeft(line, "\t "); line != "" && line[0] != '\n' && line[0] != '#' {
			out.WriteString(line)
		}
	}
	return out.String()
}
