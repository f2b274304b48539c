// Package procs watches processes from outside. What needs /proc finds nothing
// on systems that lack it.
package procs

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Patience is how long a fixture waits for something that should be quick. It
// is generous, since only a failing test waits it out.
const Patience = 30 * time.Second

// Eventually polls until ok holds, and reports whether it came to.
func Eventually(ok func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !ok(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Status is the exit status as a shell gives it: 128+n for signal n.
func Status(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Process is what /proc/PID/stat says of a live process.
type Process struct {
	Pid, Parent, Group, Session int
	// Foreground is the foreground group of the process's terminal.
	Foreground int
	Name       string
	Stopped    bool
	// Started counts the clock ticks from the machine's start to that of the process.
	Started int
}

// Find returns the process with this id, unless it has ended.
func Find(pid int) (Process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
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

// Where lists the live processes for which keep holds.
func Where(keep func(Process) bool) []Process {
	var found []Process
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, ok := Find(pid); ok && keep(p) {
			found = append(found, p)
		}
	}
	return found
}

// Argv is the command line.
func (p Process) Argv() []string { return p.list("cmdline") }

// Environ is the environment as it was given to exec, duplicates included.
func (p Process) Environ() []string { return p.list("environ") }

func (p Process) list(file string) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.Pid, file))
	if len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Dir is the working directory, or "" if the process has ended.
func (p Process) Dir() string {
	dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", p.Pid))
	return dir
}

// PeakMemory is the most memory, in bytes, that the process has had resident.
func (p Process) PeakMemory() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes) // zero once the process has ended
	return kilobytes << 10
}

func (p Process) String() string {
	return fmt.Sprintf("%d %.200s", p.Pid, strings.Join(p.Argv(), " "))
}
