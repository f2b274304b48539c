// Package herdr tells the session manager herdr about one of its panes.
//
// Start with [OwnPane], then [Pane.Follow], which turns a launch's status into
// herdr's calls. A judge decides which state to report, a [Subject] how the pane is
// labelled, and a sender makes the calls. All of it is best effort: nothing
// reports an error, and a launch neither starts nor ends later for herdr's answer.
package herdr

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Pane is a pane of herdr, as the environment of its programs describes it.
type Pane struct {
	socket, id string
	// Hint is the id of the agent that herdr will take this process for, or "".
	Hint string
	// streams are this process's, and some of them lead to the pane's terminal.
	streams []*os.File
}

// OwnPane returns the pane in which this process is the foreground job, if any. A
// script or an agent that runs dl inherits the pane's id too, but the pane is theirs.
func OwnPane(getenv func(string) string, streams ...*os.File) (_ Pane, ok bool) {
	pane := Pane{
		socket: getenv("HERDR_SOCKET_PATH"), id: getenv("HERDR_PANE_ID"),
		Hint: strings.ToLower(strings.TrimSpace(getenv("HERDR_AGENT"))), streams: streams,
	}
	return pane, pane.socket != "" && pane.id != "" && pane.inForeground()
}

func (p Pane) inForeground() bool {
	return slices.ContainsFunc(p.streams, func(tty *os.File) bool {
		group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
		return err == nil && group == os.Getpid()
	})
}
