package session

import (
	"context"
	"os"
	"slices"

	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
)

// holds are this dl's locks on sessions. Every dl on this machine shares a session's
// lock while it holds that session, and a line with no --name passes over one that is held.
type holds struct {
	machine localhost.Machine
	held    []hold
}

type hold struct {
	id     string
	unlock func()
}

func (h *holds) file(id string) string { return h.machine.StatePath("sessions", id+".held") }

// take shares the session's lock until it is released. A session works without its lock.
func (h *holds) take(ctx context.Context, id string) {
	if unlock, err := state.Share(ctx, h.file(id)); err == nil {
		h.held = append(h.held, hold{id, unlock})
	}
}

// takeFirstFree holds the first of sessions that no dl on this machine holds, or returns
// the zero value. held has the ids of those before it that another dl holds. If locks
// cannot be made, as on a read-only disk, it takes the first with no client.
func (h *holds) takeFirstFree(ctx context.Context, sessions []Session) (_ Session, held []string) {
	if len(sessions) == 0 {
		return Session{}, nil
	}
	// Looking and holding are one step, or two panes could both take one session.
	if unlock, err := state.Lock(ctx, h.file("all")); err == nil {
		defer unlock()
	}
	for _, s := range sessions {
		unlock, err := state.TryLock(h.file(s.ID))
		switch {
		case unlock != nil:
			unlock()
		case err == nil:
			held = append(held, s.ID)
			continue
		case s.Attached:
			continue
		}
		h.take(ctx, s.ID)
		return s, held
	}
	return Session{}, held
}

// releaseOthers lets go of all sessions but the one with that id, and returns their ids.
func (h *holds) releaseOthers(id string) (released []string) {
	h.held = slices.DeleteFunc(h.held, func(held hold) bool {
		if held.id != id {
			held.unlock()
			released = append(released, held.id)
		}
		return held.id != id
	})
	return released
}

// delete clears away the lock of a session that is gone.
func (h *holds) delete(id string) { _ = os.Remove(h.file(id)) }
