package session

import (
	"context"
	"slices"

	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own"
	"aid/launch/internal/holder/tmux"
)

// allHolders lists the holders, from the least good to the best.
func (a *Account) allHolders() holder.Set {
	return holder.Set{
		tmux.Holder{Store: a.store},
		own.Holder{Store: a.store, Progress: a.opts.UI.Progress, TakeTurns: func(ctx context.Context) func() { return a.files().takeTurns(ctx) }},
	}
}

// WatchFiles is that of dl's own holder, unless the config wants another.
func (a *Account) WatchFiles(ctx context.Context, folder string, changed func()) error {
	program, err := a.program()
	if err != nil {
		return err
	}
	return program.WatchFiles(ctx, folder, changed)
}

// program returns dl's own holder, whose program also serves apart from a session, unless the config wants another.
func (a *Account) program() (own.Holder, error) {
	for _, h := range a.candidates() {
		if program, ok := h.(own.Holder); ok {
			return program, nil
		}
	}
	return own.Holder{}, &holder.UnavailableError{Why: "the config keeps dl's holder off " + a.opts.Name}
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
