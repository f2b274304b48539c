package sshhop

import (
	"io"
	"os"
	"strings"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/stdio"
	"aid/sshhop/internal/transport"
	"aid/sshhop/terminal"
)

// Command is one run of an argv.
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
	// Setup is shell code for the sh that is about to become the command. It runs once
	// the command has been found, in its directory and environment, and must keep "$@".
	Setup string
	// Library is pieces of shell code that define variables or functions for Enter and Setup,
	// and do nothing else. A shared connection sends those that it has seen ahead of time, so
	// they must hold no value of one launch's. That keeps a large launch to one round trip.
	Library []string
	// Answer lets one round trip ask a question and start the command. It is given each
	// text that Enter or Setup has passed to the function hop_answer, before the command's
	// first output. They may also call hop_decline, which starts nothing: see [StageDeclined].
	Answer func(text string)
	// Inner is a command that Setup is to start by itself, as in the background, or nil. It
	// is refused as by [Hop.Check]. Otherwise Setup finds its directory in $hop_inner_dir,
	// and in $hop_inner_script what [Hop.Script] would return.
	Inner *Command
	// TTY gives the command a pty. Run models it on Stdin if that is a terminal.
	TTY bool
	// Size is the size of that pty, unless Run finds a terminal to take it from.
	// Zero means 80 by 24.
	Size Size

	// A nil Stdin is empty, and a nil Stdout or Stderr discards. A failed
	// read of Stdin ends the command, and is Run's error. A Stdin that is an
	// *os.File is not read after Run returns; any other reader cannot be
	// interrupted, and may be left with one Read under way.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Tap is given a copy of both streams, and must not block. It may be nil.
	Tap io.Writer
	// Input and Output stand between the command and the terminal that Run takes over.
	// Either may be nil. Input is given the events of each read, and passes on what it
	// likes, then or later. Output is written to in place of Stdout.
	Input  func(events []terminal.Event, to io.Writer)
	Output io.Writer

	// Signals are passed on to the command's process group. One that arrives
	// before the command has started cancels it.
	Signals <-chan os.Signal
	// Timeout, from the command's start, and MaxOutput, in bytes, end it and
	// the processes that it started. Neither limits how long Stdout may take.
	Timeout   time.Duration
	MaxOutput int64

	// FreshLogin reads the login environment anew, as is due after an install.
	FreshLogin bool
	// Resumable marks a command that the caller can run again after a drop: a
	// silent link counts as lost within seconds. See [Hop.Reconnect].
	Resumable bool
	// DetachKey is a control character, or 0. If it is typed on the terminal that Run
	// has taken over, it is not sent, and Run leaves the command with [ErrDetached].
	DetachKey rune
	// Started is called just before the command's first output. It may be nil.
	Started func()
	// Lost is called if the link is lost under Run, before that resets the terminal. It may be nil.
	Lost func()
}

// stdout is where the command's output is written.
func (cmd *Command) stdout() io.Writer {
	if cmd.Output != nil {
		return cmd.Output
	}
	return stdio.Writer(cmd.Stdout)
}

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
