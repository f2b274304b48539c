package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own"
	"aid/launch/internal/holder/tmux"
)

// allHolders lists the holders, from the least good to the best.
func (a *Account) allHolders() holder.Set {
	return holder.Set{
		tmux.Holder{Store: a.store},
		own.Holder{Store: a.store, Progress: a.opts.UI.Progress, TakeTurns: func(ctx context.Context) func() { return a.opts.files().takeTurns(ctx) }},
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
func (st starter) startInBest(ctx context.Context, start holder.Start) (holder.Record, error) {
	a := st.account
	var why string // the better holders cannot serve
	var last *holder.UnavailableError
	for _, h := range a.candidates() {
		start.Record.Holder = a.holders.Label(h)
		err := h.Create(ctx, start)
		unavailable, ok := errors.AsType[*holder.UnavailableError](err)
		if !ok {
			if err == nil && h.Drawback() != "" && a.opts.files().firstTime("noted") {
				a.opts.UI.Note(cmp.Or(why, "as the config asks, ") + "sessions on " + a.opts.Name + " use " + h.Name() + ", " + h.Drawback())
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
