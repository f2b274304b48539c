package daemon

import (
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"aid/sshhop/environ"
)

// zombie is SZOMB of sys/proc.h.
const zombie = 5

func listProcesses() (all []process, _ error) {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range table {
		p := process{pid: int(table[i].Proc.P_pid), parent: int(table[i].Eproc.Ppid), group: int(table[i].Eproc.Pgid)}
		// The table has no session ids, and so neither has ps.
		if session, err := unix.Getsid(p.pid); err == nil && p.pid > 0 && table[i].Proc.P_stat != zombie {
			p.session = session
			all = append(all, p)
		}
	}
	return all, err
}

// environOf returns a process's variables. It returns none for another user's, or for a program that the system protects.
func environOf(pid int) []string {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, variables := environ.ParseProcArgs(data)
	return variables
}

// outputOf returns where a process's standard output goes, or "" if that cannot be seen.
func outputOf(pid int) string { return strings.Join(lsof(pid, "-a", "-d", "1"), "") }

func openFilesOf(pid int) []string { return lsof(pid) }

// lsof returns the names of a process's open files. Every Mac has that program, and libproc needs cgo.
func lsof(pid int, options ...string) (names []string) {
	cmd := exec.Command("/usr/sbin/lsof", append(options, "-nPw", "-Fn", "-p", strconv.Itoa(pid))...) //nolint:noctx // it has its own limits
	// In the C locale it would escape the letters outside ASCII.
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"}
	out, _ := cmd.Output() // the process may have exited
	for line := range strings.Lines(string(out)) {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "n"); ok {
			names = append(names, name)
		}
	}
	return names
}

func startOf(int) string { return "" }
