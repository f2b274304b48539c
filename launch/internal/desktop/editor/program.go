package editor

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"aid/launch/internal/console"
	"aid/sshhop/shlib"
)

//go:embed job.sh
var jobScript string

// exitError is the status of an editor that has failed, and has exited by itself.
type exitError int

func (status exitError) Error() string {
	return fmt.Sprintf("your editor exited with status %d", int(status))
}

// couldNotStart reports whether the status is sh's for a program that it cannot find or run.
func (status exitError) couldNotStart() bool { return status == 126 || status == 127 }

// program is the user's editor.
type program struct {
	// line is a shell line, to which the file is added as git does it.
	line    string
	dir     string
	environ []string
}

// command runs sh in a Unix session of its own. When ctx ends, that gets a hang-up, at which editors save what they can.
func (p program) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, p.environ, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel, cmd.WaitDelay = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGHUP) }, hangUpWait
	return cmd
}

// runWithoutTerminal serves an editor that has a window. One that needs a terminal fails.
func (p program) runWithoutTerminal(ctx context.Context, file string) error {
	err := outcome(ctx, p.command(ctx, "-c", p.line+` "$@"`, "dl-editor", file).Run())
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w, and had no terminal, since dl's input or output is not one", err)
	}
	return err
}

// runOn runs the editor on t, and shows that on the loan. With a terminal of its own, it leaves dl
// in the foreground of the pane, and dl sees which modes it switches on.
func (p program) runOn(ctx context.Context, t *terminal, loan *console.Loan, file string) error {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	t.resize(loan.Size())

	cmd := p.command(ctx, "-c", shlib.Compact(shlib.JobControl()+jobScript), "dl-editor", p.line, file)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = t.slave, t.slave, t.slave, true
	if err := cmd.Start(); err != nil {
		return err
	}
	defer t.copyOutput(loan)()
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case <-resized:
			t.resize(loan.Size())
		case err := <-exited:
			return outcome(ctx, err)
		}
	}
}

// outcome words the result of an editor's sh.
func outcome(ctx context.Context, err error) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !exited:
		return err
	case exit.ExitCode() < 0 || exit.ExitCode() > 128:
		return errors.New("your editor was ended by a signal")
	}
	return exitError(exit.ExitCode())
}
