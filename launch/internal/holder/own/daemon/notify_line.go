package daemon

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// runNotify runs the script on stdin in dir, and stores how that went. The line may hold a secret, which a
// shell's or curl's complaint would repeat. So its output is dropped, and a failure is told in the holder's own words.
func runNotify(dir string, limit time.Duration) {
	if _, err := os.Stat(dir); err != nil {
		dir = "/" // the agent may have removed its own folder, and the user still wants to hear
	}
	hungUp := make(chan os.Signal, 1)
	signal.Notify(hungUp, syscall.SIGHUP)
	cmd := exec.Command("/bin/sh", "-s") //nolint:noctx // a context would kill the shell alone
	// A Unix session of its own keeps it off the agent's terminal, and marks its children.
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = dir, os.Stdin, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		storeNotifyFailure(cannotStart(err))
		return
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		storeNotifyFailure(describeExit(err))
	case <-time.After(limit):
		killFamily(cmd.Process.Pid)
		storeNotifyFailure(fmt.Sprintf("killed after %.0f s", limit.Seconds()))
	case <-hungUp:
		killFamily(cmd.Process.Pid) // dl end would wait for a line that ignores HUP
	}
}

func cannotStart(err error) string { return "cannot start: " + err.Error() }

// describeExit words the result of the line's shell. It is empty for a success.
func describeExit(err error) string {
	if err == nil {
		return ""
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 127 {
		return err.Error() + ", a command was not found"
	}
	return err.Error()
}

// killFamily kills the leader of a Unix session, and all that it has started.
func killFamily(leader int) {
	all, _ := listProcesses() // without it, there is still the leader's group
	f := family{known: map[int]bool{leader: true}}
	host{kill: syscall.Kill}.signal(append(f.targets(f.find(all)), -leader), syscall.SIGKILL)
}

// storeNotifyFailure writes over the first line of notifyFile, which works on a full disk too. It never makes that file.
func storeNotifyFailure(failure string) {
	if file, err := os.OpenFile(notifyFile, os.O_WRONLY, 0); err == nil {
		defer file.Close()
		_, _ = file.WriteString(failure + "\n") // there is nowhere else to say it
	}
}
