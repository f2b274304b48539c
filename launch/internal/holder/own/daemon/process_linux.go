package daemon

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func listProcesses() (all []process, _ error) {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(procFile(pid, "stat")) // it may have exited
		// The name, in parentheses, may hold anything.
		p, state, fields := process{pid: pid}, "", stat[bytes.LastIndexByte(stat, ')')+1:]
		if _, err := fmt.Sscan(string(fields), &state, &p.parent, &p.group, &p.session); err == nil && state != "Z" && state != "X" {
			all = append(all, p)
		}
	}
	return all, err
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// environOf returns a process's variables, each ended by NUL. It returns none for another user's.
func environOf(pid int) []byte {
	environ, _ := os.ReadFile(procFile(pid, "environ"))
	return environ
}

// isDaemon reports whether a process that has left its terminal has also given up its output,
// as a tmux server or an ssh-agent does. Others may depend on such a one. A job keeps a log or a pipe.
func isDaemon(pid int) bool {
	output, err := os.Readlink(procFile(pid, "fd/1"))
	return err != nil || output == os.DevNull
}

func openFilesOf(pid int) (paths []string) {
	entries, _ := os.ReadDir(procFile(pid, "fd")) // it may have exited
	for _, entry := range entries {
		if path, err := os.Readlink(procFile(pid, "fd/"+entry.Name())); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// startOf returns when a process started, in ticks since the boot, or "" if it has gone.
func startOf(pid int) string {
	const afterName = 19
	stat, _ := os.ReadFile(procFile(pid, "stat"))
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > afterName {
		return string(fields[afterName])
	}
	return ""
}
