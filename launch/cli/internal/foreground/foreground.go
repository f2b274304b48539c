// Package foreground does a shell's part in job control: it hands the terminal to a child, and takes it back.
package foreground

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// stopWait is how long Suspend waits to be stopped. The kernel does not stop a job that no shell could resume.
const stopWait = time.Second

// ErrLost means that the terminal is another job's, and will not come back.
var ErrLost = errors.New("the terminal was lost")

// IsOurs reports whether this process is in the terminal's foreground.
func IsOurs(tty int) bool {
	group, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// Give puts a process group in the foreground.
func Give(tty, group int) {
	// Asking from the background would stop us, unless SIGTTOU is ignored.
	signal.Ignore(syscall.SIGTTOU)
	_ = unix.IoctlSetPointerInt(tty, unix.TIOCSPGRP, group) // fails only if the terminal is gone
	// An ignored signal stays ignored across exec, even after signal.Reset. A handled one does not.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTTOU)
}

// Suspend stops this process's job as Ctrl-Z would, and returns once it is in the foreground again. After bg it stops again.
// If ctx ends meanwhile, as it does when a shell kills a stopped job, the terminal may still be another job's.
func Suspend(ctx context.Context, tty int) error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	for {
		_ = syscall.Kill(0, syscall.SIGTSTP) // cannot fail for one's own group
		stopped := true
		select {
		case <-resumed:
		case <-time.After(stopWait):
			stopped = false
		}
		if IsOurs(tty) {
			return nil
		}
		// The signal that kills the job comes with the one that resumes it, and so does one that was late for the timer.
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(stopWait):
		}
		switch {
		case IsOurs(tty):
			return nil
		case !stopped && len(resumed) == 0:
			return ErrLost
		}
	}
}

// Run runs cmd as the terminal's foreground job, and returns its status as a shell would. If it is
// stopped, so is this process. If ctx ends, it gets SIGTERM. The terminal's modes are restored afterwards.
func Run(ctx context.Context, tty int, cmd *exec.Cmd) (status int, err error) {
	modes, err := term.GetState(tty)
	if err != nil {
		return 0, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: tty}
	ours := true
	defer func() {
		if ours {
			Give(tty, syscall.Getpgrp())
			_ = term.Restore(tty, modes) // fails only if the terminal is gone
		}
	}()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	pid := cmd.Process.Pid
	defer func() { _ = cmd.Process.Release() }() // Wait4 has collected it
	end := func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = cmd.Process.Signal(syscall.SIGCONT)
	}
	defer context.AfterFunc(ctx, end)()
	for {
		// Cmd.Wait would not tell of a stop.
		var state syscall.WaitStatus
		switch _, err := syscall.Wait4(pid, &state, syscall.WUNTRACED, nil); {
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return 0, err
		case state.Signaled():
			return 128 + int(state.Signal()), nil
		case state.Exited():
			return state.ExitStatus(), nil
		}
		Give(tty, syscall.Getpgrp())
		childModes, modesErr := term.GetState(tty)
		_ = term.Restore(tty, modes)
		if err := Suspend(ctx, tty); err != nil {
			ours = false
			end()
			return 0, err
		}
		if modesErr == nil {
			_ = term.Restore(tty, childModes)
		}
		Give(tty, pid)
		_ = syscall.Kill(-pid, syscall.SIGCONT) // it may have been killed meanwhile
	}
}
