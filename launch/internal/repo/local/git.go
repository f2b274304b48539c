package local

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/program"
	"aid/launch/internal/remote"
	"aid/sshhop/environ"
)

// Git runs this machine's git in one directory.
type Git struct {
	path    string
	environ []string
	dir     string
	// present has the ids that a partial clone was found to have. It is nil for any other repository.
	present *sync.Map
}

// overriding are the variables that would turn git to another repository than that of
// the directory, as they do in a hook, or change how it reads a path.
var overriding = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY
	GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS`)

// NewGit finds git on the caller's PATH.
func NewGit(machine localhost.Machine) (Git, error) {
	path := environ.LookPath(machine.Environ, "git")
	if path == "" {
		return Git{}, fault.New(fault.NoLaunch, "git is not installed on this machine").WithHint("install it, as with: sudo apt install git, or brew install git")
	}
	// A partial clone must not fetch what it lacks. The second variable is for a git that is too old for the first.
	g := Git{path: path, environ: environ.Without(machine.Environ, overriding...), dir: machine.Dir}
	return g.with("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=file"), nil
}

// with returns g with more variables.
func (g Git) with(entries ...string) Git {
	g.environ = slices.Concat(g.environ, entries)
	return g
}

// command is git with no hook, and with the history as it is stored.
func (g Git) command(ctx context.Context, args ...string) *exec.Cmd {
	return g.program(ctx, g.path, append([]string{"--no-replace-objects", "-c", "core.hooksPath=/dev/null"}, args...))
}

// streaming is command for a git whose input or output goes at another's pace, such as a slow link's. That
// may outlast git by any time, and a WaitDelay would cut it off.
func (g Git) streaming(ctx context.Context, args ...string) *exec.Cmd {
	cmd := g.command(ctx, args...)
	cmd.WaitDelay = 0
	return cmd
}

// feed runs a git that reads a stream, and drops its output.
func (g Git) feed(ctx context.Context, stream io.Reader, args ...string) error {
	cmd := g.streaming(ctx, args...)
	cmd.Stdin = stream
	return runToEnd(cmd)
}

func (g Git) program(ctx context.Context, path string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = g.environ, g.dir, time.Second
	// On TERM git removes its lock files.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// output returns git's stdout less its last newline, even if git fails.
func (g Git) output(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	cmd := g.command(ctx, args...)
	cmd.Stdin = stdin
	out, err := outputOf(cmd)
	return strings.TrimSuffix(out, "\n"), err
}

// run is output for a command that reads nothing.
func (g Git) run(ctx context.Context, args ...string) (string, error) {
	if g.present != nil {
		return g.runInPartial(ctx, args)
	}
	return g.output(ctx, nil, args...)
}

// Tracked lists the files that git tracks in g's directory and below it. It starts no file system monitor.
func (g Git) Tracked(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, "-c", "core.fsmonitor=", "ls-files", "-z")
	return splitNul(out), err
}

// Public lists those of the Tracked files that have no filter, such as git-crypt, and whose edits git is not told to overlook.
func (g Git) Public(ctx context.Context) (files []string, _ error) {
	out, err := g.run(ctx, "-c", "core.fsmonitor=", "ls-files", "-z", "-v", "--", ":(attr:!filter)")
	for _, entry := range splitNul(out) {
		if file, isPlain := strings.CutPrefix(entry, "H "); isPlain {
			files = append(files, file)
		}
	}
	return files, err
}

// runJob is a remote.RunnerFunc. A job runs in a session of its own, so that one which has begun
// to change files finishes even if dl is killed or its terminal closes.
func (g Git) runJob(ctx context.Context, job remote.Command) error {
	cmd := g.program(ctx, "/bin/sh", job.Argv[1:])
	cmd.Stdin, cmd.Stdout = job.Stdin, job.Stdout
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 0
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return runToEnd(cmd)
}

// ignored returns those of paths that git's rules ignore, whether or not they are tracked. args come before the verb.
func (g Git) ignored(ctx context.Context, paths []string, args ...string) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	cmd := g.command(ctx, append(args, "check-ignore", "--no-index", "-z", "--stdin")...)
	// Without the ./ a name such as :(top) would be read as an option.
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./"))
	out, err := outputOf(cmd)
	const none = 1
	if cmd.ProcessState.ExitCode() == none {
		return nil, nil
	}
	found := map[string]bool{}
	for _, path := range splitNul(out) {
		found[strings.TrimPrefix(path, "./")] = true
	}
	return found, err
}

func outputOf(cmd *exec.Cmd) (string, error) {
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	err := runToEnd(cmd)
	return stdout.String(), err
}

// runToEnd runs cmd. If that exits with a failure, the error is a *program.RunError.
func runToEnd(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		return program.Exited(exited.ExitCode(), stderr.String())
	}
	return err
}

// lines is input with each of items on a line, after prefix.
func lines(prefix string, items []string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(prefix + item + "\n")
	}
	return text.String()
}

// splitNul splits the output of a command that was given -z.
func splitNul(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}
