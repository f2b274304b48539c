// Package procs watches processes from outside, through /proc on Linux and sysctl on macOS.
package procs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Patience is how long a fixture waits for something that should be quick. It
// is generous, since only a failing test waits it out.
const Patience = 30 * time.Second

// MovedProc is where the host that imitates a Mac keeps /proc, out of dl's sight.
const MovedProc = "/proc/.linux/proc"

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

// Process is what the kernel says of a live process.
type Process struct {
	Pid, Parent, Group, Session int
	// Foreground is the foreground group of the process's terminal.
	Foreground int
	Name       string
	Stopped    bool
	// Started orders processes by their start. Its unit depends on the system.
	Started int
}

// Where lists the live processes for which keep holds. It panics if the system gives no
// list, since an empty one would pass every check for what was left behind.
func Where(keep func(Process) bool) []Process {
	live, err := all()
	if len(live) == 0 {
		panic(fmt.Sprint("cannot list the processes: ", err))
	}
	return slices.DeleteFunc(live, func(p Process) bool { return !keep(p) })
}

func (p Process) String() string {
	return fmt.Sprintf("%d %.200s", p.Pid, strings.Join(p.Argv(), " "))
}
