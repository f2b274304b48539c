// Package child runs git and devpod on this machine, so that neither outlives
// the launch that wanted it.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"aid/launch/internal/spelling"
)

// grace is how long a program has to tidy up after it is told to stop.
const grace = time.Second

// Program is an executable and the whole environment that it runs in.
type Program struct {
	Path    string
	Environ []string
	// Terminal lets the program ask on the terminal. Otherwise it has none.
	Terminal bool
}

// Find looks for name on a PATH value. It returns "" if it is not there.
func Find(name, pathList string) string {
	for _, dir := range filepath.SplitList(pathList) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// Output runs the program and returns its stdout, even if it fails. A failure
// is a *RunError, unless ctx ended.
func (p Program) Output(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.Path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = p.Environ, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !p.Terminal}
	dieWithParent(cmd.SysProcAttr)
	kill := func(sig syscall.Signal) error {
		if p.Terminal {
			return cmd.Process.Signal(sig)
		}
		return syscall.Kill(-cmd.Process.Pid, sig)
	}
	cmd.Cancel = func() error { return kill(syscall.SIGTERM) }
	cmd.WaitDelay = grace
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		if cmd.Process != nil {
			_ = kill(syscall.SIGKILL)
		}
		return "", context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), &RunError{Stdout: stdout.String(), Stderr: stderr.String(), cause: err}
	}
	return stdout.String(), nil
}

// RunError is a program that could not start or that ended badly.
type RunError struct {
	Stdout, Stderr string
	cause          error
}

// Exited is the RunError of a program that was run some other way.
func Exited(status int, stderr string) *RunError {
	return &RunError{Stderr: stderr, cause: fmt.Errorf("exit status %d", status)}
}

func (f *RunError) Error() string {
	if reason := reason(f.Stderr); reason != "" {
		return spelling.Redact(reason)
	}
	return f.cause.Error()
}

// reason picks the line of git's stderr that names the cause of a failure.
func reason(stderr string) string {
	var last string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		// This one only follows the cause, which ssh has given.
		if strings.Contains(line, "Could not read from remote") && last != "" {
			break
		}
		for _, prefix := range []string{"fatal: ", "error: "} {
			if reason, ok := strings.CutPrefix(line, prefix); ok {
				return reason
			}
		}
		if line != "" {
			last = line
		}
	}
	return last
}
