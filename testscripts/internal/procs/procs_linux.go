package procs

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
)

var root = sync.OnceValue(func() string {
	if _, err := os.Stat(MovedProc); err == nil {
		return MovedProc
	}
	return "/proc"
})

func path(pid int, file string) string { return fmt.Sprintf("%s/%d/%s", root(), pid, file) }

// Find returns the process with this id, unless it has ended.
func Find(pid int) (Process, bool) {
	stat, err := os.ReadFile(path(pid, "stat"))
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if err != nil || from < 0 {
		return Process{}, false
	}
	fields := strings.Fields(string(stat[to+1:]))
	if len(fields) < 20 {
		return Process{}, false
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i]) // the kernel wrote it
		return n
	}
	p := Process{
		Pid: pid, Name: string(stat[from+1 : to]), Stopped: fields[0] == "T",
		Parent: number(1), Group: number(2), Session: number(3), Foreground: number(5), Started: number(19),
	}
	return p, fields[0] != "Z" && fields[0] != "X"
}

func all() ([]Process, error) {
	var live []Process
	entries, err := os.ReadDir(root())
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := Find(pid); ok {
				live = append(live, p)
			}
		}
	}
	return live, err
}

// Argv is the command line.
func (p Process) Argv() []string { return p.list("cmdline") }

// Environ is the environment as it was given to exec, duplicates included.
func (p Process) Environ() []string { return p.list("environ") }

func (p Process) list(file string) []string {
	data, _ := os.ReadFile(path(p.Pid, file))
	if len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Dir is the working directory, or "" if the process has ended.
func (p Process) Dir() string {
	dir, _ := os.Readlink(path(p.Pid, "cwd"))
	return dir
}

// PeakMemory is the most memory, in bytes, that the process has had resident.
func (p Process) PeakMemory() int64 {
	status, _ := os.ReadFile(path(p.Pid, "status"))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes) // zero once the process has ended
	return kilobytes << 10
}
