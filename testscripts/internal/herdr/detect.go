package herdr

import (
	"path/filepath"
	"runtime"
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
			leader = []string{hint(p), name(p)}
		} else {
			hints, names = append(hints, hint(p)), append(names, name(p))
		}
	}
	for _, id := range slices.Concat(leader, hints, names) {
		if slices.Contains(strings.Fields(ids), id) {
			return id
		}
	}
	return ""
}

// name is the kernel's on Linux. On macOS that would be a link's target or a script's interpreter.
func name(p procs.Process) string {
	if runtime.GOOS == "darwin" {
		return nameIn(p.Argv())
	}
	return p.Name
}

// nameIn is herdr's name for a process on macOS: that in argv[0], or that of a shell's script.
func nameIn(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	name := strings.TrimPrefix(filepath.Base(argv[0]), "-")
	if len(argv) > 1 && slices.Contains([]string{"sh", "bash", "zsh"}, name) && !strings.HasPrefix(argv[1], "-") {
		return filepath.Base(argv[1])
	}
	return name
}

// hint reads only the first entry. Like herdr, it has the environment from /proc or KERN_PROCARGS2.
func hint(p procs.Process) string {
	for _, entry := range p.Environ() {
		if value, ok := strings.CutPrefix(entry, "HERDR_AGENT="); ok {
			return strings.ToLower(strings.TrimSpace(value))
		}
	}
	return ""
}
