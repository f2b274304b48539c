package session

// Notify is the shell line that a new session's holder is to run at each change. It may hold a secret, and is never shown.
type Notify struct {
	// Line is empty for none.
	Line string
	// ByFlag means that the command line has chosen, and not the config.
	ByFlag bool
}

// Source says where the line comes from, for --dry-run. It is empty if there is none.
func (n Notify) Source() string {
	switch {
	case n.Line == "":
		return ""
	case n.ByFlag:
		return "the line of --notify"
	}
	return "the line of the config"
}

// caveat says how s differs from what n asks for, or is "". started means that this launch has made s.
func (n Notify) caveat(s Session, started bool) string {
	switch {
	case started && n.Line != "" && !s.Notifies:
		return "session " + s.Name + " will send no notifications: notify needs dl's own holder, and it has " + s.HeldBy
	case started:
	case s.Notifies && n.ByFlag:
		return "session " + s.Name + " was there already, and keeps the notify line that it started with"
	case !s.Notifies && n.Line != "":
		return "session " + s.Name + " sends no notifications: it was there already, and only a new session takes a notify line"
	}
	return ""
}
