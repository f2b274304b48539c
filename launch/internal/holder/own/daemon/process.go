package daemon

import "bytes"

// process is one of the host's processes that has not exited.
type process struct{ pid, parent, group, session int }

// hasSessionID reports whether a process started with the session's id in its environment.
// That tells the session's own processes from those that have reused a stored pid.
func hasSessionID(pid int, id string) bool {
	return pid > 0 && bytes.Contains(append([]byte{0}, environOf(pid)...), []byte("\x00DL_SESSION_ID="+id+"\x00"))
}
