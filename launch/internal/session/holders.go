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

// openInBest carries out an opening. A new session gets the best holder that can run.
func (a *Account) openInBest(ctx context.Context, opening holder.Opening, start holder.Start) (holder.Opened, error) {
	var why string // the better holders cannot serve
	var last *holder.UnavailableError
	for _, h := range a.candidates() {
		opening.Record.Holder = a.holders.Label(h)
		opened, err := h.Open(ctx, opening, start)
		unavailable, ok := errors.AsType[*holder.UnavailableError](err)
		if !ok {
			if opened.Session.ID == opening.Record.ID && h.Drawback() != "" && a.opts.files().firstTime("noted") {
				a.opts.UI.Note(cmp.Or(why, "as the config asks, ") + "sessions on " + a.opts.Name + " use " + h.Name() + ", " + h.Drawback())
			}
			return opened, err
		}
		if last != nil {
			unavailable.Why = last.Why + "; " + unavailable.Why
		}
		why, last = unavailable.Why+", so ", unavailable
	}
	return holder.Opened{}, fault.New(fault.NoLaunch, "%w", last).WithHint(last.Hint)
}
