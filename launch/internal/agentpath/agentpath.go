// Package agentpath finds the files that the agent table names, on this machine and in a workspace.
package agentpath

import (
	"path/filepath"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/sshhop/shellword"
)

// Local returns the paths that l has on this machine. The agent uses the first, and
// would use a later one if the variables before it were not set.
func Local(machine localhost.Machine, l agents.Location) []string {
	var paths []string
	for _, choice := range l {
		start, rest, _ := strings.Cut(choice, "/")
		if name, isVariable := strings.CutPrefix(start, "$"); isVariable {
			start = machine.Getenv(name)
		}
		if start != "" {
			paths = append(paths, filepath.Join(machine.Abs(machine.Dir, start), rest))
		}
	}
	return paths
}

// Assign returns shell code that sets a variable to the absolute path of l. It starts no process.
func Assign(variable string, l agents.Location) string {
	var code strings.Builder
	for _, choice := range slices.Backward(l) {
		start, rest, hasRest := strings.Cut(choice, "/")
		if hasRest {
			rest = shellword.Quote("/" + rest)
		}
		if start == "~" {
			code.WriteString(variable + `="$HOME"` + rest + "\n")
		} else {
			code.WriteString(`[ -z "` + start + `" ] || ` + variable + `="` + start + `"` + rest + "\n")
		}
	}
	return code.String() + `case $` + variable + ` in /*) ;; *) ` + variable + `=$PWD/$` + variable + " ;; esac\n"
}

// Composed is a real path as claude records it on a system, which is named as by uname or by GOOS.
// On a Mac that is the Unicode form NFC, whichever the disk has. Elsewhere the two forms are two folders.
func Composed(dir, system string) string {
	if strings.EqualFold(system, "darwin") {
		return filename.Composed(dir)
	}
	return dir
}

// PrintReal is shell code that prints the current directory as an agent finds it. A shell's own pwd keeps the case that was typed.
const PrintReal = "{ /bin/pwd -P 2>/dev/null || pwd -P; }"
