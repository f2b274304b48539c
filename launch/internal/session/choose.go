package session

import (
	"context"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/remote"
)

// fitting returns the sessions that a NAME means: the one of that name, or else those that were started for
// that branch, or else those whose checkout is on it. One that runs comes before those that are over.
func fitting(sessions []Session, name string) []Session {
	if name == "" {
		return sessions
	} else if s, found := named(sessions, name); found {
		return []Session{s}
	}
	for _, branchOf := range []func(Session) string{func(s Session) string { return s.Branch }, func(s Session) string { return s.Checkout.Branch }} {
		for _, running := range []bool{true, false} {
			fits := slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool { return branchOf(s) != name || running && s.State != holder.Running })
			if len(fits) > 0 {
				return fits
			}
		}
	}
	return nil
}

// pick returns the one of sessions that a NAME means. With no name, there must be just one.
func (a *Account) pick(sessions []Session, name string) (Session, error) {
	fits := fitting(sessions, name)
	switch where := a.opts.Name; {
	case len(sessions) == 0:
		return Session{}, fault.New(fault.Failed, "%s has no session", where).WithHint("--persist starts one")
	case len(fits) > 1 && name == "":
		return Session{}, fault.New(fault.Usage, "%s has %d sessions", where, len(sessions)).WithHint("name one of: " + Names(sessions))
	case len(fits) > 1:
		var dirs strings.Builder
		var choices [][]string
		for _, s := range fits {
			dirs.WriteString("\n  " + s.Name + " in " + s.Dir)
			choices = append(choices, []string{where, s.Name})
		}
		return Session{}, fault.New(fault.Usage, "%s has %d sessions on the branch %s:%s", where, len(fits), name, dirs.String()).WithChoices(choices)
	case len(fits) == 0:
		return Session{}, fault.New(fault.Failed, "%s has no session %q", where, name).WithHint("it has: " + Names(sessions))
	case fits[0].State == holder.Unknown:
		return Session{}, a.opts.unreadable(fits[0])
	}
	return fits[0], nil
}

// find returns the session that a NAME means, as it is now.
func (a *Account) find(ctx context.Context, name string) (Session, error) {
	sessions, err := a.list(ctx)
	// Only a survey has the branches that are checked out.
	if err == nil && len(sessions) > 0 && len(fitting(sessions, name)) == 0 {
		sessions, err = a.survey(ctx, "")
	}
	if err != nil {
		return Session{}, err
	}
	return a.pick(sessions, name)
}

// drive calls step with the name of the session that a NAME means, and returns that session. step is one of the
// driver's calls, which do nothing and list all sessions if none has the name. It is called twice only if
// NAME is a branch, and the sessions have changed since this machine last saw them.
func (a *Account) drive(name string, step func(name string) ([]Session, error)) (Session, error) {
	known := a.LastSeen()
	if fits := fitting(known, name); len(fits) == 1 && fits[0].Name != name {
		a.store.Expected = &holder.Expected{Session: fits[0], Among: known}
		sessions, err := step(fits[0].Name)
		if a.store.Expected = nil; err == nil {
			return a.pick(sessions, fits[0].Name)
		} else if remote.CodeOf(err) != holder.CodeUnexpected {
			return Session{}, err
		}
	}
	sessions, err := step(name)
	if err != nil {
		return Session{}, err
	}
	s, err := a.pick(sessions, name)
	if err != nil || s.Name == name {
		return s, err
	}
	a.seen.replace(sessions)
	if sessions, err = step(s.Name); err != nil {
		return Session{}, err
	}
	return a.pick(sessions, s.Name)
}

// LastSeen returns the sessions as this machine last saw them. Of one that did not run it knows only the name.
func (a *Account) LastSeen() []Session {
	a.seen.load()
	return slices.Clone(a.seen.known)
}

// Expecting returns a Runner like r, whose commands fail with [holder.CodeUnexpected], and do not
// run, if s is gone or a session has come that among lacks.
func (a *Account) Expecting(s Session, among []Session, r remote.Runner) remote.Runner {
	return a.store.Check(holder.Expected{Session: s, Among: among}, r)
}

// All returns the sessions as they are now, each with its checkout.
func (a *Account) All(ctx context.Context) ([]Session, error) { return a.survey(ctx, "") }
