package testscripts

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

// folding DIR makes a folder on a disk that ignores case and Unicode form, as a Mac's does. Files that are there stay.
// Unless the temporary folder is on such a disk, it mounts one, or else skips the script.
func cmdFolding(ts *testscript.TestScript, args []string) {
	folder := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(folder, 0o700))
	if _, err := os.Stat(ts.Getenv("WORK") + "/HOME"); err == nil {
		return
	}
	store := folder + ".store"
	ts.Check(os.Rename(folder, store))
	ts.Check(os.Mkdir(folder, 0o700))

	var complaint strings.Builder
	disk := exec.Command(programs.StandIn("folding-disk"), store, folder)
	disk.Stderr = &complaint
	disk.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // it must outlive a kill of the tests' group, to unmount
	input, err := disk.StdinPipe()
	ts.Check(err)
	output, err := disk.StdoutPipe()
	ts.Check(err)
	if err = disk.Start(); err == nil {
		if _, err = bufio.NewReader(output).ReadString('\n'); err != nil {
			err = disk.Wait()
		}
	}
	if err != nil {
		scriptOf(ts).t.Skip("needs FUSE, for a disk that ignores case: ", err, " ", complaint.String())
	}
	ts.Defer(func() {
		_ = input.Close()
		_ = disk.Wait()
	})
}
