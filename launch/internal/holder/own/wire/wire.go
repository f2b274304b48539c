// Package wire is the protocol between dl and its holder: the holder's command
// line, and the header with which it begins to show a session.
//
// A session keeps the build of the holder that started it, so any later dl may
// meet any earlier holder. Version 1 is therefore a promise: add to it, and change
// nothing. What the holder's own processes say to each other is not part of it,
// except for the requests that look-all and follow send, and their answers.
//
// Each command is run in the session's folder, as "./dl-holder VERSION COMMAND ARG...":
//
//	start COLUMNS ROWS  Starts the holder. Unless run follows soon, it deletes the folder and exits.
//	run now|attached    Starts the sh script on stdin as the command: at once, or at the first attach.
//	                    A further argument, unless it is empty, is an [Agent] in JSON.
//	notify NAME DIR     Gives the holder the [Notify] on stdin, in JSON. It comes before run.
//	confirm             Prints a byte at each change with a terminal attached. A byte on stdin confirms that the terminal
//	                    is still there, so that the notify line does not run.
//	clients             Prints how many are attached. Fails if the holder is gone.
//	attach OFFSET       Shows the session on this terminal, until it ends or another attach comes.
//	                    The variable DL_ATTACHMENT has a token that one dl keeps through its attaches.
//	leave TOKEN         Closes a paste that this dl has left open, and prints its [Input].
//	look                Prints the lines "clients N" and "activity STATE", with an activity.State in JSON.
//	peek LINES          Prints the last lines, or with 0 the screen, with their styles. [Dropped] may come first.
//	send                Types the typing.Input on stdin, and prints a typing.Receipt. Both are JSON.
//	                    Closing stdin before the receipt withdraws an input that is still waiting.
//	submit              Is send. A holder that has this command shields text, and looks at an agent's prompt box.
//	ask                 Is submit. A holder that has this command honours the input's Answer.
//	answer TOKEN        Prints a transcript.Turn in JSON: with "" the latest, and otherwise, once it is over, that of the
//	                    input with this token. It then gives up if stdin ends. It also works once the holder has gone.
//	wait ACTIVITY...    Returns once the activity has settled as one of those, or the command has ended.
//	end                 Ends the command, its jobs and the holder, also if that is frozen or gone.
//	                    Prints the ids of the processes that outlive KILL.
//	look-all FOLDER     Is look for all the sessions in that folder at once, whichever build holds each, and
//	                    runs anywhere. Each answer follows a line "answer ID", and may be "clients gone".
//	follow FOLDERS      Is look-all for folders on a line each, and goes on with each change until stdin ends. An answer has a line
//	                    "change KIND" while the command runs, and ends with "list ID NAME". The other lines are each followed by "over":
//	                    "gone ID", "partial" if the first answers are slow, and "whole" once all are in.
//	watch-files FOLDER  Prints a line once it watches that checkout, and one for each change, until stdin ends. It runs anywhere.
//
// OFFSET is how many bytes of the command's output the terminal has had, or -1.
// When the command ends, the holder writes its exit status to the file "status".
// The file "output" then has the length of the whole output on one line, and after
// that the last lines as a terminal would show them.
package wire

import (
	"bytes"
	"fmt"
	"strings"

	"aid/agents"
)

// Version is the protocol's.
const Version = 1

// NoOffset is the offset of a terminal that has not shown the session yet.
const NoOffset = -1

// Dropped begins the lines of a peek if the holder has had to let earlier ones go.
// It is an APC string, which an older dl leaves out as it does any other.
const Dropped = "\x1b_dl-dropped\x1b\\"

// Agent tells the holder that its command is an agent.
type Agent struct {
	Rules []agents.Rule    `json:"rules"`
	Box   agents.PromptBox `json:"box,omitzero"`
	// HasPrompt means that it starts with a turn.
	HasPrompt bool          `json:"has_prompt"`
	Record    agents.Record `json:"record,omitzero"`
}

// Notify is what the holder runs at a change that no terminal has shown.
type Notify struct {
	// Script is for sh. It may hold a secret.
	Script []byte `json:"script"`
	// Workspace is the value of DL_WORKSPACE.
	Workspace string `json:"workspace"`
}

// Header is the first line that attach prints. A picture of the screen may follow
// it, and then comes the command's output, byte for byte.
type Header struct {
	// Offset is where in the command's output that begins. Unless it is the offset
	// that was asked for, the terminal is treated as a new one.
	Offset int64
	// Picture is the picture's length.
	Picture int
	// Input is that of the attach's token. It is not Known with no token, or from an old holder.
	Input Input
}

// Input is where the input of one dl stands.
type Input struct {
	Known bool
	// Bytes is how much of it the command has been given, over all of that dl's attaches.
	Bytes int64
	// PasteClosed means that it ends inside a paste, which the holder has closed.
	PasteClosed bool
}

// TokenVariable has the token of an attach. An argument would be refused by an old holder.
const TokenVariable = "DL_ATTACHMENT"

func (in Input) String() string { return fmt.Sprint(in.Bytes, in.PasteClosed) }

// ParseInput reads the words of [Input.String]. Anything else is not Known.
func ParseInput(words []string) (in Input) {
	if _, err := fmt.Sscan(strings.Join(words, " "), &in.Bytes, &in.PasteClosed); err != nil || in.Bytes < 0 {
		return Input{}
	}
	in.Known = true
	return in
}

const (
	headerStart = "\x1edl-holder "
	// maxHeader leaves room for the fields that a later holder may add.
	maxHeader = 256
	// MaxPicture is far more than the largest screen and its scrollback take.
	MaxPicture = 64 << 20
)

// Bytes returns the header as it is sent.
func (h Header) Bytes() []byte {
	line := fmt.Appendf(nil, "%s%d %d %d", headerStart, Version, h.Offset, h.Picture)
	if h.Input.Known {
		line = fmt.Appendf(line, " %s", h.Input)
	}
	return append(line, '\n')
}

// CutHeader finds the header in the start of what attach has printed, and returns
// what follows it. What comes before it is no part of the session. If ok is false
// and there is no error, more has to be read.
func CutHeader(printed []byte) (h Header, rest []byte, ok bool, err error) {
	_, line, started := bytes.Cut(printed, []byte(headerStart))
	line, rest, ended := bytes.Cut(line, []byte("\n"))
	if !started || !ended && len(line) <= maxHeader {
		return Header{}, nil, false, nil
	}
	var version int
	_, err = fmt.Sscanf(string(line), "%d %d %d", &version, &h.Offset, &h.Picture)
	if err != nil || len(line) > maxHeader || version != Version || h.Offset < 0 || h.Picture < 0 || h.Picture > MaxPicture {
		return Header{}, nil, false, fmt.Errorf("the holder sent a bad header, %.60q", line)
	}
	words := strings.Fields(string(line))
	h.Input = ParseInput(words[min(3, len(words)):])
	return h, rest, true, nil
}
