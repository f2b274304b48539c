package session

import (
	"fmt"
	"slices"
	"sync"

	"aid/launch/internal/holder"
	"aid/launch/internal/plan"
)

// agentsIn returns those of sessions in which an agent runs in dir.
func agentsIn(sessions []Session, dir string) []Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool {
		return s.State != holder.Running || s.Agent == "" || !s.In(dir)
	})
}

// noteAgents tells the user that a new agent shares its directory with those of
// sessions. It names the newest, and counts the rest.
func (a *Account) noteAgents(sessions []Session) {
	if len(sessions) == 0 {
		return
	}
	s, others := sessions[len(sessions)-1], ""
	if len(sessions) > 1 {
		others = fmt.Sprintf(" (dl ps lists %d more)", len(sessions)-1)
	}
	a.opts.UI.Note(s.Agent + " already runs in this directory, in session " + s.Name + others + "; to attach to that one: " + a.AttachLine(s))
}

// NoteNeighbours returns a script for an agent with no session. From what that says, answer tells the user, once, of the
// agents that already run in its directory. That costs no round trip.
func (a *Account) NoteNeighbours() (_ plan.Script, answer func(string)) {
	var once sync.Once
	return holder.ListOnTheWay(a.holders, func(sessions []Session, dir string) {
		once.Do(func() { a.noteAgents(agentsIn(sessions, dir)) })
	})
}
