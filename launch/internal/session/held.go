package session

import (
	"context"
	"os"

	"aid/launch/internal/here"
	"aid/launch/internal/state"
)

// holds are this dl's locks on sessions. Every dl on this machine shares a session's
// lock while it holds that session, and a line with no --name passes over one that is held.
type holds struct {
	machine here.Machine
	unlocks []func()
}

func (h *holds) file(id string) string { return h.machine.StatePath("sessions", id+".held") }

// take shares the session's lock until release. A session works without its lock.
func (h *holds) take(ctx context.Context, id string) {
	if unlock, err := state.Share(ctx, h.file(id)); err == nil {
		h.unlocks = append(h.unlocks, unlock)
	}
}

// takeFirstFree holds the first of sessions that no dl on this machine holds. If
// locks cannot be made, as on a read-only disk, it takes the first with no client.
func (h *holds) takeFirstFree(ctx context.Context, sessions []Session) (_ Session, found bool) {
	if len(sessions) == 0 {
		return Session{}, false
	}
	// Looking and holding are one step, or two panes could both take one session.
	if unlock, err := state.Lock(ctx, h.file("all")); err == nil {
		defer unlock()
	}
	for _, s := range sessions {
		unlock, err := state.TryLock(h.file(s.ID))
		if unlock != nil {
			unlock()
		} else if err == nil || s.Attached {
			continue
		}
		h.take(ctx, s.ID)
		return s, true
	}
	return Session{}, false
}

func (h *holds) release() {
	for _, unlock := range h.unlocks {
		unlock()
	}
	h.unlocks = nil
}

// delete clears away the lock of a session that is gone.
func (h *holds) delete(id string) { _ = os.Remove(h.file(id)) }
