package shell

import (
	"fmt"

	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

// Process names a started command on its host.
type Process struct {
	PID        int
	Supervisor int
	Server     int // the supervisor's parent
}

// ProcessOf reads a Start note.
func ProcessOf(start Note) Process {
	return Process{PID: start.Arg(0), Supervisor: start.Arg(1), Server: start.Arg(2)}
}

// AlreadyGone is the exit status of a Process script that found nothing to end.
// Any other status but 0 means that the script could not do its job.
const AlreadyGone = 3

// Signal is the script that sends a signal, named as for kill, to p's process group.
// It first prints a snapshot for EndRemains, which only a host with no /proc has, and an empty line.
func (p Process) Signal(name string) string { return p.script(withFamily("signal.sh"), name) }

// End is the script that sends a signal to p and the processes that it started,
// and KILL to whatever is left of them after two seconds. HUP and PIPE spare
// those that have left p's process group.
func (p Process) End(name string) string { return p.script(withFamily("end.sh"), name) }

// EndRemains is End for a command that has died of a signal. snapshot is what that Signal script printed.
func (p Process) EndRemains(name, snapshot string) string {
	return p.script(withFamily("end.sh"), name, "", snapshot)
}

// EndIfRunning is End, except that it spares the children of a command that is over.
func (p Process) EndIfRunning(name string) string {
	return p.script(withFamily("end.sh"), name, "if-running")
}

func withFamily(name string) string { return shlib.Compact(shlib.ProcessFamily()) + source(name) }

// script gives code its arguments: the signal, p's two pids, and any others.
func (p Process) script(code, signal string, others ...string) string {
	if p.PID < 2 || p.Supervisor < 2 {
		return "exit 1\n" // to kill, 0 and -1 stand for many processes
	}
	return compound(fmt.Sprintf("set -- %s %d %d %s\n", signal, p.PID, p.Supervisor, shellword.Line(others)) + code)
}
