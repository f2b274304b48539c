// Herdr-probe prints the agent that herdr would see in a pane, or "none".
//
//	herdr-probe PID
//
// PID is the pane's shell. The rules are those of herdr 0.8.2.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"aid/testscripts/internal/procs"
)

const ids = `agy amp claude cline codex copilot cursor devin droid gemini grok hermes
	kilo kimi kiro letta maki mastracode muse omp opencode pi qodercli qwen`

func main() {
	log.SetFlags(0)
	if os.Geteuid() == 0 {
		log.Fatal("herdr-probe: root can read environments that herdr cannot")
	}
	pid, _ := strconv.Atoi(os.Args[len(os.Args)-1])
	shell, ok := procs.Find(pid)
	if !ok {
		log.Fatal("herdr-probe: no such process")
	}
	fmt.Println(agent(shell.Foreground))
}

// agent tries the leader's hint, its name, the other members' hints, their names.
func agent(group int) string {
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
	return "none"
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
