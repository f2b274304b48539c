package shell

import (
	_ "embed"
	"fmt"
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

//go:embed end.sh
var endScript string

// Signal is the script that sends a signal, named as for kill, to p's group.
// With a pty the command leads that group; without one the supervisor does,
// unless a wrapper on the host started them both.
func (p Process) Signal(name string) string {
	return p.script(fmt.Sprintf("kill -%s -%d || kill -%[1]s -%[3]d || kill -%[1]s %[2]d; exit 0\n", name, p.PID, p.Supervisor))
}

// End is the script that sends a signal to p and the processes that it started,
// and KILL to whatever is left of them after two seconds.
func (p Process) End(name string) string {
	return p.script(p.end(name))
}

// EndIfRunning is End, except that it spares the children of a command that is over.
func (p Process) EndIfRunning(name string) string {
	return p.script(fmt.Sprintf("kill -0 %d || exit %d\n", p.PID, AlreadyGone) + p.end(name))
}

func (p Process) end(name string) string {
	return fmt.Sprintf("set -- %s %d %d\n", name, p.PID, p.Supervisor) + endScript
}

// script makes body one compound command, so that a copy cut short runs nothing.
func (p Process) script(body string) string {
	if p.PID < 2 || p.Supervisor < 2 {
		return "exit 1\n" // to kill, 0 and -1 stand for many processes
	}
	return "{ " + body + "}\n"
}
