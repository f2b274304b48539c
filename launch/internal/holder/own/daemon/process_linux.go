package daemon

import (
	"bytes"
	"os"
	"strconv"
	"strings"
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
		if stat := statOf(pid); stat != nil && stat[0] != "Z" && stat[0] != "X" {
			all = append(all, process{pid: pid, parent: numberOf(stat[1]), group: numberOf(stat[2]), session: numberOf(stat[3])})
		}
	}
	return all, err
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// environOf returns a process's variables. It returns none for another user's.
func environOf(pid int) []string {
	data, _ := os.ReadFile(procFile(pid, "environ"))
	return strings.Split(string(data), "\x00")
}

// outputOf returns where a process's standard output goes, or "" if that cannot be seen.
func outputOf(pid int) string {
	output, _ := os.Readlink(procFile(pid, "fd/1"))
	return output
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
	if stat := statOf(pid); stat != nil {
		return stat[startField]
	}
	return ""
}

// startField is the last of a process's status that is of use here.
const startField = 19

// statOf returns the fields of a process's status that follow its name, or nil if it has gone.
func statOf(pid int) []string {
	stat, _ := os.ReadFile(procFile(pid, "stat"))
	// The name, in parentheses, may hold anything.
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > startField {
		return fields
	}
	return nil
}

// numberOf reads a number that the kernel wrote. fmt.Sscan would add 15 KB to the holder.
func numberOf(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}
