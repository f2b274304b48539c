package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own"
	"aid/launch/internal/holder/tmux"
	"aid/launch/internal/state"
)

// allHolders lists the holders, from the least good to the best.
func (a *Account) allHolders() holder.Set {
	return holder.Set{
		tmux.Holder{Store: a.store},
		own.Holder{Store: a.store, Progress: a.opts.UI.Progress, TakeTurns: a.takeTurns},
	}
}

// candidates are the holders that a new session may have, best first.
func (a *Account) candidates() []holder.Holder {
	for _, h := range a.holders {
		if h.Name() == a.opts.Holder {
			return []holder.Holder{h}
		}
	}
	all := slices.Clone(a.holders)
	slices.Reverse(all)
	return all
}

// CheckHolders reports on the holders that a new session would try, up to the first that is ready.
func (a *Account) CheckHolders(ctx context.Context) (found []holder.Readiness, err error) {
	for _, h := range a.candidates() {
		readiness, err := h.Check(ctx)
		if found = append(found, readiness); err != nil || readiness.Ready {
			return found, err
		}
	}
	return found, nil
}

// startInBest starts a session in the best holder that can run, and returns its record.
func (a *Account) startInBest(ctx context.Context, start holder.Start) (holder.Record, error) {
	var why string // the better holders cannot serve
	var last *holder.UnavailableError
	for _, h := range a.candidates() {
		start.Record.Holder = a.holders.Label(h)
		err := h.Create(ctx, start)
		unavailable, ok := errors.AsType[*holder.UnavailableError](err)
		if !ok {
			if err == nil && h.Drawback() != "" {
				a.noteOnce(cmp.Or(why, "as the config asks, ") + "sessions on " + a.opts.Name + " use " + h.Name() + ", " + h.Drawback())
			}
			return start.Record, err
		}
		if last != nil {
			unavailable.Why = last.Why + "; " + unavailable.Why
		}
		why, last = unavailable.Why+", so ", unavailable
	}
	return start.Record, fault.New(fault.NoLaunch, "%w", last).WithHint(last.Hint)
}

// accountFile is one of this machine's empty files about the account: a flag or a lock.
func (a *Account) accountFile(kind string) string {
	sum := sha256.Sum256([]byte(a.opts.Hop.Account()))
	return a.opts.Machine.StatePath("holders.v1", hex.EncodeToString(sum[:16])+"."+kind)
}

// noteOnce says msg unless this machine has said it of the account before.
func (a *Account) noteOnce(msg string) {
	flag := a.accountFile("noted")
	_ = os.MkdirAll(filepath.Dir(flag), 0o700) // without the flag it is said each time
	file, err := os.OpenFile(flag, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
	if !errors.Is(err, os.ErrExist) {
		a.opts.UI.Note(msg)
	}
}

// takeTurns keeps launches that start at once from all sending the same file. One
// goes first, and the rest go on together when it is done. They work without it.
func (a *Account) takeTurns(ctx context.Context) (done func()) {
	lock := a.accountFile("lock")
	if unlock, _ := state.TryLock(lock); unlock != nil {
		return unlock
	}
	if unlock, err := state.Share(ctx, lock); err == nil {
		unlock()
	}
	return func() {}
}
