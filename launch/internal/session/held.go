package session

import (
	"context"
	"os"

	"aid/launch/internal/state"
)

// lockFile is the lock that every dl on this machine shares while it holds a
// session. A line with no --name passes over a session that is held.
func (a *Account) lockFile(id string) string { return a.opts.Machine.StatePath("sessions", id+".held") }

// hold shares the session's lock until Close. A session works without its lock.
func (a *Account) hold(ctx context.Context, id string) {
	if unlock, err := state.Share(ctx, a.lockFile(id)); err == nil {
		a.held = append(a.held, unlock)
	}
}

// holdFirstFree holds the first of sessions that no dl on this machine holds. If
// locks cannot be made, as on a read-only disk, it takes the first with no client.
func (a *Account) holdFirstFree(ctx context.Context, sessions []Session) (_ Session, found bool) {
	if len(sessions) == 0 {
		return Session{}, false
	}
	// Looking and holding are one step, or two panes could both take one session.
	if unlock, err := state.Lock(ctx, a.lockFile("all")); err == nil {
		defer unlock()
	}
	for _, s := range sessions {
		unlock, err := state.TryLock(a.lockFile(s.ID))
		if unlock != nil {
			unlock()
		} else if err == nil || s.Attached {
			continue
		}
		a.hold(ctx, s.ID)
		return s, true
	}
	return Session{}, false
}

// deleteLock clears away the lock of a session that is gone.
func (a *Account) deleteLock(id string) { _ = os.Remove(a.lockFile(id)) }
