package herdr

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// OwnPane returns the pane in which this process is the foreground job, if any. A
// script or an agent that runs dl inherits the pane's id too, but the pane is theirs.
func OwnPane(getenv func(string) string, streams ...*os.File) (_ Pane, ok bool) {
	pane := Pane{Socket: getenv("HERDR_SOCKET_PATH"), ID: getenv("HERDR_PANE_ID")}
	return pane, pane.Socket != "" && pane.ID != "" && slices.ContainsFunc(streams, leadsForeground)
}

func leadsForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && group == os.Getpid()
}
