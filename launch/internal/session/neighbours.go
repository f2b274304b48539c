package session

import (
	"context"
	"fmt"
	"slices"

	"aid/launch/internal/holder"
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

// Neighbours finds the agents that already run where a launch with no session is
// about to start one. It costs no round trip unless there seems to be such an agent.
type Neighbours struct {
	account  *Account
	recorded []Session
}

// Neighbours returns a search that has seen no session yet.
func (a *Account) Neighbours() *Neighbours { return &Neighbours{account: a} }

// Shell runs an argv in the workspace, and returns its stdout.
type Shell = func(ctx context.Context, argv ...string) (string, error)

// Along returns a shell that does what run does, and reads the sessions' records on the way.
func (n *Neighbours) Along(run Shell) Shell {
	return func(ctx context.Context, argv ...string) (string, error) {
		out, err := run(ctx, n.account.store.WithRecords(argv)...)
		n.recorded, out = holder.CutRecords(out, n.account.holders)
		return out, err
	}
}

// Note tells the user of the agents that run in dir.
func (n *Neighbours) Note(ctx context.Context, dir string) {
	if len(agentsIn(n.recorded, dir)) == 0 {
		return
	}
	// A record outlives a restart of the host, so ask the holders. The launch goes on without an answer.
	sessions, _ := n.account.list(ctx)
	n.account.noteAgents(agentsIn(sessions, dir))
}
