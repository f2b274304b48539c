package daemon

import (
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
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

// environOf returns a process's arguments and variables, each ended by NUL. It returns none for another user's.
func environOf(pid int) []byte {
	environ, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environ
}

// isDaemon takes any process that has left its terminal for one, since only libproc shows its output.
func isDaemon(int) bool { return true }

// openFilesOf asks lsof, which every Mac has, since libproc needs cgo.
func openFilesOf(pid int) (paths []string) {
	cmd := exec.Command("/usr/sbin/lsof", "-nPw", "-Fn", "-p", strconv.Itoa(pid)) //nolint:noctx // it has its own limits
	// In the C locale it would escape the letters outside ASCII.
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"}
	out, _ := cmd.Output() // the process may have exited
	for line := range strings.Lines(string(out)) {
		if path, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "n"); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

func startOf(int) string { return "" }
