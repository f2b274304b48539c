package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/holder"
)

// known is a file with the record of each session that ran when this machine last
// listed an account. With it, a line can mean a session before anything is asked there.
// The workspace checks such a guess, so a wrong or missing file costs only a round
// trip, and no failure is reported.
type known string

func (o Options) known() known { return known(o.files().path("sessions")) }

// read returns the sessions, oldest first. Any may have a client by now, so each counts as attached.
func (file known) read() (sessions []Session) {
	text, _ := os.ReadFile(string(file))
	for line := range strings.Lines(string(text)) {
		if record, ok := holder.ParseRecord(line); ok {
			sessions = append(sessions, Session{Record: record, State: holder.Running, Attached: true})
		}
	}
	return sessions
}

// replace keeps those of sessions that run.
func (file known) replace(sessions []Session) {
	var text string
	for _, s := range sessions {
		if line, err := s.Line(); err == nil && s.State == holder.Running {
			text += line + "\n"
		}
	}
	if before, _ := os.ReadFile(string(file)); string(before) != text {
		_ = os.MkdirAll(filepath.Dir(string(file)), 0o700)
		_ = os.WriteFile(string(file), []byte(text), 0o600) // a torn line is no record
	}
}

func (file known) remove(id string) {
	file.replace(slices.DeleteFunc(file.read(), func(s Session) bool { return s.ID == id }))
}
