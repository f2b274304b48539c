package sshhop

import (
	"io"
	"os"

	"aid/sshhop/internal/stdio"
	"aid/sshhop/terminal"
)

// Streams says where a [Command] is shown: what it reads, where it writes, and who
// is told of its start. With the zero value it reads nothing, and its output is discarded.
type Streams struct {
	// A nil Stdin is empty, and a nil Stdout or Stderr discards. A failed
	// read of Stdin ends the command, and is Run's error. A Stdin that is an
	// *os.File is not read after Run returns; any other reader cannot be
	// interrupted, and may be left with one Read under way.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Size is the size of the command's pty, unless Run finds a terminal to take it from.
	// Zero means 80 by 24.
	Size Size

	// Input and Output stand between the command and the terminal that Run takes over.
	// Either may be nil. Input is given the events of each read, and passes on what it
	// likes, then or later. Output is written to in place of Stdout.
	Input  func(events []terminal.Event, to terminal.EventWriter)
	Output io.Writer
	// Keyboard, unless it is nil, reads that terminal for a Resumable command. Its detach
	// key is not sent, and makes Run leave the command with [ErrDetached].
	Keyboard *Keyboard
	// Handover, unless it is nil, lets a local program borrow that terminal's keys.
	Handover *Handover

	// Signals are passed on to the command's process group. One that arrives
	// before the command has started cancels it.
	Signals <-chan os.Signal

	// Started is called just before the command's first output. It may be nil.
	Started func()
	// Ended is called by Run after the last output, while the terminal is still raw. That is
	// the time to switch off the modes that the command has left on. It may be nil.
	Ended func(Ending)
	// Suspended is called by Run before this process follows a stopped command into the
	// background, and what it returns before the command goes on. It may be nil.
	Suspended func() (resumed func())
}

// Ending is how a command stopped showing.
type Ending int

// The endings.
const (
	// Exited means that the command ended by itself, and so had the time to tidy up.
	Exited Ending = iota
	// Interrupted means that a signal ended it, or that this side ended or left it.
	Interrupted
	// Disconnected means that the link was lost.
	Disconnected
)

// stdout is where the command's output is written.
func (s *Streams) stdout() io.Writer {
	if s.Output != nil {
		return s.Output
	}
	return stdio.Writer(s.Stdout)
}
