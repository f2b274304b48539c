package shell

import "fmt"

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

// sender defines send. With a pty the command leads its process group; without
// one the supervisor does, unless a wrapper on the host started them both.
// BusyBox's kill knows no "--".
func (p Process) sender() string {
	if p.PID < 2 || p.Supervisor < 2 {
		return "send() { false; }; " // to kill, 0 and -1 mean whole crowds
	}
	return fmt.Sprintf(`send() { kill -"$1" -%d || kill -"$1" -%d || kill -"$1" %[1]d; }; `, p.PID, p.Supervisor)
}

// Signal is the script that sends a signal, named as for kill, to p's group.
func (p Process) Signal(name string) string {
	return "{ " + p.sender() + "send " + name + "; exit 0; }\n"
}

// End is the script that sends a signal to p's group, and KILL to whatever is
// left of it after two seconds.
func (p Process) End(name string) string {
	return "{ " + p.sender() + "send " + name + ` && send CONT; i=0
while send 0; do
	[ $((i += 1)) -le 40 ] || { send KILL; break; }
	sleep 0.05 || { sleep 1; i=$((i + 20)); }
done; exit 0; }
`
}
