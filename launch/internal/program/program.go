// Package program runs git, devpod and Devsy on this machine, and reads why they failed.
package program

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"aid/launch/internal/spelling"
	"aid/sshhop/child"
)

// Program is an executable and the whole environment that it runs in.
type Program struct {
	Path    string
	Environ []string
	// Terminal lets the program ask on the terminal. Otherwise it has none.
	Terminal bool
	// Watch, if set, is given each line of output as it comes. To keep the lines in
	// order, stdout then goes where stderr does.
	Watch func(line string)
}

// Output runs the program and returns its stdout, even if it fails. A failure
// is a *RunError, unless ctx ended.
func (p Program) Output(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := &exec.Cmd{Path: p.Path, Args: append([]string{p.Path}, args...), Env: p.Environ, Stdout: &stdout, Stderr: &stderr}
	if p.Watch != nil {
		lines := &lineWriter{each: p.Watch}
		defer lines.flush()
		cmd.Stderr = io.MultiWriter(&stderr, lines)
		cmd.Stdout = cmd.Stderr
	}
	running, err := child.Start(cmd, !p.Terminal)
	if err == nil {
		err = running.Wait(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return stdout.String(), &RunError{Stdout: stdout.String(), Stderr: stderr.String(), cause: err}
	}
	return stdout.String(), nil
}

// lineWriter calls each for every line that is written to it.
type lineWriter struct {
	each    func(line string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		if w.pending = append(w.pending, part...); part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.each(strings.TrimSuffix(string(w.pending), "\n"))
	}
	w.pending = w.pending[:0]
}

// RunError is a program that could not start or that ended badly.
type RunError struct {
	Stdout, Stderr string
	cause          error
}

// Exited builds the RunError for a program that Output did not run, such as one on a
// host.
func Exited(status int, stderr string) *RunError {
	return &RunError{Stderr: stderr, cause: fmt.Errorf("exit status %d", status)}
}

func (f *RunError) Unwrap() error { return f.cause }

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
		// git prints this after ssh has given the real cause, so keep the line before.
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
