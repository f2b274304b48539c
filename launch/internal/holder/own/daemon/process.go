package daemon

import (
	"os"

	"aid/sshhop/environ"
)

// process is one of the host's processes that has not exited.
type process struct{ pid, parent, group, session int }

// hasSessionID reports whether a process started with the session's id in its environment.
// That tells the session's own processes from those that have reused a stored pid.
func hasSessionID(pid int, id string) bool {
	return pid > 0 && id != "" && environ.Get(environOf(pid), "DL_SESSION_ID") == id
}

// isDaemon reports whether a process that has left its terminal has also given up its output,
// as a tmux server or an ssh-agent does. Others may depend on such a one. A job keeps a log or a pipe.
func isDaemon(pid int) bool {
	output := outputOf(pid)
	return output == "" || output == os.DevNull
}

// isFromPane reports whether a process was started in a pane of tmux or screen. If a session has
// started their server, every pane has its id, also those that the user opens later for other work.
func isFromPane(pid int) bool {
	variables := environOf(pid)
	return environ.Get(variables, "TMUX") != "" || environ.Get(variables, "STY") != ""
}
