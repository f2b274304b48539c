package editor

import (
	"path"
	"slices"
	"strings"
)

// withWait returns an editor's line with the option that makes it wait until the file is closed, if it is
// known to need one. Agents add that to a bare "code" too, so users may never have had to.
func withWait(line string) string {
	words := strings.Fields(line)
	if len(words) == 0 || strings.ContainsAny(line, ";&|#\n") || slices.Contains(words, "--") {
		return line
	}
	var spellings []string
	switch path.Base(words[0]) {
	case "code", "code-insiders", "codium", "cursor", "windsurf", "zed", "subl", "mate":
		spellings = []string{"--wait", "-w"}
	case "gvim", "mvim":
		spellings = []string{"-f", "--nofork"}
	}
	if spellings == nil || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(spellings, word) }) {
		return line
	}
	return line + " " + spellings[0]
}
