// Proc tells a script about a process, in the same way on Linux and macOS.
//
//	proc alive|stopped PID           succeeds if it is
//	proc argv|env PID                prints one entry a line
//	proc cwd|parent|group PID        prints that
//	proc list                        prints "PID ARG..." for every other process
//	proc with TEXT                   prints the id of every other process with TEXT in its argv or environment
//
// It exits with 1 if the process has ended, or if "with" finds none. A zombie has ended.
package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"aid/testscripts/internal/procs"
)

func main() {
	var lines []string
	ok := true
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "list":
		for _, p := range others() {
			lines = append(lines, fmt.Sprint(p.Pid, " ", strings.Join(p.Argv(), " ")))
		}
	case len(args) == 2 && args[0] == "with":
		for _, p := range others() {
			if slices.ContainsFunc(append(p.Argv(), p.Environ()...), func(word string) bool { return strings.Contains(word, args[1]) }) {
				lines = append(lines, strconv.Itoa(p.Pid))
			}
		}
		ok = len(lines) > 0
	case len(args) == 2:
		lines, ok = ask(args[0], args[1])
	default:
		usage()
	}
	if !ok {
		os.Exit(1)
	}
	for _, line := range lines {
		fmt.Println(line)
	}
}

func others() []procs.Process {
	return procs.Where(func(p procs.Process) bool { return p.Pid != os.Getpid() })
}

func ask(question, id string) (lines []string, ok bool) {
	pid, err := strconv.Atoi(strings.TrimSpace(id))
	if err != nil {
		usage()
	}
	p, alive := procs.Find(pid)
	switch question {
	case "alive":
	case "stopped":
		return nil, alive && p.Stopped
	case "argv":
		lines = p.Argv()
	case "env":
		lines = p.Environ()
	case "cwd":
		lines = []string{p.Dir()}
	case "parent":
		lines = []string{strconv.Itoa(p.Parent)}
	case "group":
		lines = []string{strconv.Itoa(p.Group)}
	default:
		usage()
	}
	return lines, alive
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: proc alive|stopped|argv|env|cwd|parent|group PID | list | with TEXT")
	os.Exit(2)
}
