// Package remote is the one way to run a script in a workspace and read its answer.
//
// A script answers on stdout, usually in lines of a key and a text: see [Fields]. It fails by
// calling the shell function fail with a code, which arrives here as an [*Error]. [Output] runs a
// script to its end. [Start] and [Talk] exchange data with one as it runs, at one round trip for
// each exchange, where a new command with input would cost two.
package remote

import (
	"context"
	"io"
	"iter"
	"strings"
	"time"

	"aid/launch/internal/cksum"
	"aid/sshhop/shlib"
)

// Runner runs commands in one place: a [HopRunner] in a workspace, this machine, or a test's fake.
type Runner interface {
	// Run runs cmd to its end. An exit status other than 0 gives a *program.RunError.
	Run(ctx context.Context, cmd Command) error
}

// RunnerFunc is a function as a Runner.
type RunnerFunc func(ctx context.Context, cmd Command) error

// Run calls f.
func (f RunnerFunc) Run(ctx context.Context, cmd Command) error { return f(ctx, cmd) }

// Command is one run of a program or a script.
type Command struct {
	Argv []string
	// Env is laid over the Runner's environment, as NAME=value.
	Env []string
	// A nil Stdin is empty, and a nil Stdout discards.
	Stdin  io.Reader
	Stdout io.Writer
	// Timeout, unless it is 0, takes the place of the Runner's own limit.
	Timeout time.Duration
}

// Program is the command that runs argv.
func Program(argv ...string) Command { return Command{Argv: argv} }

// Script is the command that has sh run text. name is its $0, which shows in ps.
func Script(name, text string, args ...string) Command {
	return Command{Argv: append([]string{"sh", "-c", text, name}, args...)}
}

// filePrelude comes before a FileScript. The launch's own PATH may lack the ordinary
// tools, and its variables may have those of macOS colour their output. The traps let a script clean up with one on EXIT.
const filePrelude = `PATH=$PATH:/usr/bin:/bin
export LC_ALL=C
unset CLICOLOR_FORCE GREP_OPTIONS
umask 077
trap 'exit 129' HUP; trap 'exit 130' INT; trap 'exit 141' PIPE; trap 'exit 143' TERM
` + FailFunction + cksum.Function

// FileScript is Script for one that moves the user's private files, in the environment of a launch.
func FileScript(text string, args ...string) Command {
	cmd := Script("dl-files", filePrelude+shlib.Compact(text), args...)
	cmd.Timeout = 30 * time.Minute
	return cmd
}

// Run runs cmd to its end. If cmd ran and failed, the error is an *Error.
func Run(ctx context.Context, r Runner, cmd Command) error { return typed(r.Run(ctx, cmd)) }

// Output is Run for a command whose output is short. It returns that even if the command fails.
func Output(ctx context.Context, r Runner, cmd Command) (string, error) {
	var out strings.Builder
	cmd.Stdout = &out
	err := Run(ctx, r, cmd)
	return out.String(), err
}

// Fields yields the first word and the rest of each line of an answer.
func Fields(answer string) iter.Seq2[string, string] {
	return func(yield func(key, text string) bool) {
		for line := range strings.Lines(answer) {
			if key, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); !yield(key, text) {
				return
			}
		}
	}
}
