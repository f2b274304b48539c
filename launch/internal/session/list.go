package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
)

// Listed is a session, and the way to it.
type Listed struct {
	Session
	// Address is that of its Route.
	Address    string
	AttachLine string
}

// List returns the account's sessions, oldest first. answering, if set, is called as the answer arrives.
func (a *Account) List(ctx context.Context, answering func()) ([]Listed, error) {
	a.store.Answering = answering
	defer func() { a.store.Answering = nil }()
	sessions, err := a.survey(ctx, "")
	listed := make([]Listed, len(sessions))
	for i, s := range sessions {
		listed[i] = a.listed(a.withActivity(s))
	}
	return listed, err
}

func (a *Account) listed(s Session) Listed {
	return Listed{Session: s, Address: a.opts.Route.Address, AttachLine: a.AttachLine(s)}
}

// Survey lists the sessions of every place where this machine has had one.
type Survey struct {
	Machine localhost.Machine
	UI      UI
	// Ask lists one place's sessions. It is called for all places at once, so it must not prompt.
	// It calls answering when the place begins to answer.
	Ask func(ctx context.Context, v Visit, answering func()) ([]Listed, error)
	// Slow reports whether a place needs seconds just to connect.
	Slow func(Visit) bool
}

// Run returns the sessions, in order of address, and forgets the places that answer with none.
// If a place does not answer, it warns of that, and returns the other sessions with an error.
func (sv Survey) Run(ctx context.Context) ([]Listed, error) {
	places, err := knownPlaces(sv.Machine).Read()
	if err != nil {
		return nil, err
	}
	found, errs := make([][]Listed, len(places)), make([]error, len(places))
	var asking sync.WaitGroup
	for i, p := range places {
		asking.Go(func() { found[i], errs[i] = sv.ask(ctx, visitTo(p, places)) })
	}
	asking.Wait()

	var stale []knownPlace
	var missing []string
	for i, p := range places {
		switch {
		case errs[i] == nil && len(found[i]) == 0 && time.Since(p.Seen) > forgetEmptyAfter:
			stale = append(stale, p)
		case errs[i] != nil:
			sv.UI.Warn("cannot list the sessions of " + p.Address + ": " + errs[i].Error())
			missing = append(missing, p.Address)
		}
	}
	if len(stale) > 0 {
		_ = knownPlaces(sv.Machine).Update(ctx, func(places *[]knownPlace) error { // the result is good without it
			*places = slices.DeleteFunc(*places, func(p knownPlace) bool { return slices.Contains(stale, p) })
			return nil
		})
	}

	// Two addresses may lead to one account.
	var all []Listed
	for _, s := range slices.Concat(found...) {
		if s.ID == "" || !slices.ContainsFunc(all, func(other Listed) bool { return other.ID == s.ID }) {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b Listed) int { return cmp.Compare(a.Address, b.Address) })
	if len(missing) > 0 {
		return all, fault.New(fault.Failed, "the list lacks the sessions of %s", strings.Join(missing, ", ")).
			WithHint("try again; " + ForgetHint(missing[0]))
	}
	return all, nil
}

func (sv Survey) ask(ctx context.Context, v Visit) ([]Listed, error) {
	wait := surveyWait
	if sv.Slow(v) {
		wait = slowSurveyWait
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	limit := time.AfterFunc(wait, cancel)
	defer limit.Stop()
	var answering sync.Once
	sessions, err := sv.Ask(ctx, v, func() {
		answering.Do(func() {
			if limit.Stop() {
				wait = busySurveyWait
				limit.Reset(wait)
			}
		})
	})
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no answer within %s; dl ps %s waits longer", wait, v.Address)
	}
	return sessions, err
}
