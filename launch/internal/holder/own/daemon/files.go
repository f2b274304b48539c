package daemon

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"aid/sshhop/shlib"
)

// The holder's files in the session's folder.
const (
	holderFile  = "holder" // the holder's process id, which is also its Unix session's
	commandFile = "pid"
	buildFile   = "dl-holder"
	statusFile  = "status"
	outputFile  = "output"
	// notifyFile is there while the notify line may run. Its first line says why the latest run failed, if it did.
	notifyFile = "notify.v1"
	// leftoversFile lists what the command has left running, where there is no /proc.
	leftoversFile = "leftovers.v1"
	// desktopFolder has the files that the user has pasted. They go when the command ends.
	desktopFolder = "desktop.v1"
)

// reservedOutput is room for the last lines of most commands.
const reservedOutput = 256 << 10

func writePid(file string, pid int) error {
	return os.WriteFile(file, fmt.Appendf(nil, "%d\n", pid), 0o600)
}

// readPid returns 0 unless the session's folder has that file.
func readPid(folder, file string) int {
	text, _ := os.ReadFile(filepath.Join(folder, file))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return max(pid, 0)
}

// sessionID returns the real name of a session's folder, which may have been entered through a link.
func sessionID(folder string) string {
	dir, _ := syscall.Getwd() // without it, the id is no process's
	return filepath.Base(filepath.Join(dir, folder))
}

// reserve takes the disk space for the command's result while there still is some.
func reserve() error {
	return errors.Join(
		os.WriteFile(statusFile+".new", make([]byte, len("255\n")), 0o600),
		os.WriteFile(outputFile+".new", make([]byte, reservedOutput), 0o600),
	)
}

// storeResult writes the files that package wire describes. The status comes last,
// since it tells that the rest is there. length is that of the whole output.
func storeResult(status int, length int64, lines []byte) error {
	_ = os.RemoveAll(desktopFolder) // at the latest it goes with the session
	header := fmt.Appendf(nil, "%d\n", length)
	if fill(outputFile, append(header, lines...)) != nil {
		// The disk is full, so keep as much of the end as there is room for.
		lines = lines[max(len(header)+len(lines)-reservedOutput, 0):]
		_ = fill(outputFile, append(header, lines...)) // the status matters more
	}
	return fill(statusFile, fmt.Appendf(nil, "%d\n", status))
}

// storeLeftovers notes the processes on the holder's terminal, for dl end. Once the holder has exited
// nothing else shows whose they are, since macOS hides the variables of its own programs, such as sh.
func storeLeftovers() {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		_ = exec.Command("/bin/sh", "-c", shlib.Snapshot()+`snapshot_session "$PPID" >`+leftoversFile).Run() //nolint:noctx // the status matters more
	}
}

// fill writes data over the space that was reserved for a file, and puts the file in place.
func fill(name string, data []byte) error {
	file, err := os.OpenFile(name+".new", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(data))); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
