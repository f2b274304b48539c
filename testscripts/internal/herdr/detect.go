package herdr

import (
	"slices"
	"strings"

	"aid/testscripts/internal/procs"
)

const ids = `agy amp claude cline codex copilot cursor devin droid gemini grok hermes
	kilo kimi kiro letta maki mastracode muse omp opencode pi qodercli qwen`

// Detect returns the agent that herdr sees in a process group, or "". It tries the
// leader's hint, its name, the other members' hints, and their names.
func Detect(group int) string {
	var leader, hints, names []string
	for _, p := range procs.Where(func(p procs.Process) bool { return p.Group == group }) {
		if p.Pid == group {
			leader = []string{hint(p), p.Name}
		} else {
			hints, names = append(hints, hint(p)), append(names, p.Name)
		}
	}
	for _, id := range slices.Concat(leader, hints, names) {
		if slices.Contains(strings.Fields(ids), id) {
			return id
		}
	}
	return ""
}

// hint reads only the first entry.
func hint(p procs.Process) string {
	for _, entry := range p.Environ() {
		if value, ok := strings.CutPrefix(entry, "HERDR_AGENT="); ok {
			return strings.ToLower(strings.TrimSpace(value))
		}
	}
	return ""
}
