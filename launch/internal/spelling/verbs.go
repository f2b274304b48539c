package spelling

// IsVerb reports whether dl takes word for a verb when it stands first on a line. A
// workspace of that name needs another spelling there. A test in cmd/dl checks the list.
func IsVerb(word string) bool {
	switch word {
	case "ls", "prune", "up", "stop", "restart", "recreate", "rm", "diff", "pull", "push", "sync", "cp", "env", "ps", "attach",
		"watch", "peek", "send", "wait", "end", "forward", "disconnect", "doctor", "completion":
		return true
	}
	return false
}
