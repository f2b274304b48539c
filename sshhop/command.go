package sshhop

import (
	"strings"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/transport"
)

// Command says what runs: an argv, its directory and its environment. [Streams] says where it is shown.
type Command struct {
	// Argv is the command. Empty means the user's shell.
	Argv []string
	// Dirs are entered in turn, each relative to the one before. A leading ~
	// is the home directory there. None means where a login starts.
	Dirs []string
	// Enter is shell code that runs after that, and may go on to another directory.
	Enter string
	// Env is laid over the login environment, as NAME=value; later beats earlier.
	Env []string
	// Unset names the variables that are removed after that.
	Unset []string
	// Verify is shell code that runs once the command has been found, in its directory and environment.
	// It changes nothing, and may call hop_decline. For an Inner command it runs at once, and never later.
	Verify string
	// Setup is shell code for the sh that is about to become the command. It runs after Verify, and must keep "$@".
	Setup string
	// Before is shell code that prepares the directory for an Inner command, and has no effect on any other. It runs when
	// that starts, in a subshell with its environment. If it succeeds, the directory's variables are loaded anew, and the
	// command is looked up. With LateLookup it is not looked up any earlier, so that Before may provide it.
	Before     string
	LateLookup bool
	// Library is pieces of shell code that define variables or functions for Enter and Setup,
	// and do nothing else. A shared connection sends those that it has seen ahead of time, so
	// they must hold no value of one launch's. That keeps a large launch to one round trip.
	Library []string
	// SetupLibrary is like Library, but for Before and Setup. Only these pieces are in an Inner command's script.
	SetupLibrary []string
	// Answer lets one round trip ask a question and start the command. It is given each
	// text that Enter or Setup has passed to the function hop_answer, before the command's
	// first output. They may also call hop_decline REASON, which starts nothing: see [DeclinedError].
	Answer func(text string)
	// Inner is a command that Setup is to start by itself, as in the background, or nil. It
	// is refused as by [Hop.Check]. Otherwise Setup finds its directory in $hop_inner_dir,
	// and in $hop_inner_script its script for a plain sh. That holds every value, so pass it through a pipe.
	Inner *Command
	// TTY gives the command a pty. Run models it on Streams.Stdin if that is a terminal.
	TTY bool

	// Timeout, from the command's start, and MaxOutput, in bytes, end it and
	// the processes that it started. Neither limits how long a write of the output may take.
	Timeout   time.Duration
	MaxOutput int64

	// FreshLogin reads the login environment anew, as is due after an install.
	FreshLogin bool
	// Resumable marks a command that the caller can run again after a drop: a
	// silent link counts as lost within seconds. See [Hop.Reconnect].
	Resumable bool
}

// DeclinedError is the cause of an Error of StageDeclined.
type DeclinedError struct {
	// Reason is the argument of hop_decline.
	Reason string

	message string
}

func (e *DeclinedError) Error() string { return e.message }

// validate refuses what no script can carry.
func validate(cmd *Command) error {
	for _, entry := range cmd.Env {
		if name, _, _ := strings.Cut(entry, "="); !environ.IsName(name) {
			return transport.Fail(StageConfig, "%q cannot be the name of a variable", name).
				WithHint("use letters, digits and _, with no digit first")
		}
	}
	for _, words := range [][]string{cmd.Argv, cmd.Env, cmd.Dirs} {
		for _, word := range words {
			if strings.ContainsRune(word, 0) {
				return transport.Fail(StageConfig, "an argument or a value holds a NUL byte").WithHint("send binary data through stdin")
			}
		}
	}
	if cmd.Inner != nil {
		return validate(cmd.Inner)
	}
	return nil
}
