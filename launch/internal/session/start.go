package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/sshhop"
)

// Launch is what a new session would run.
type Launch struct {
	Command sshhop.Command
	// Variables are Command.Env, each with the layer that it came from.
	Variables env.Variables
	// Screen gives a new session its size, if it is a terminal.
	Screen *os.File
	// Attaching means that the caller attaches at once.
	Attaching bool
	// InContainer means that no session may start unless this machine can record its
	// place, since only that record keeps dl stop and dl rm from ending it unasked.
	InContainer bool
	// Refusal, if it is set, is the error for a line that means no session which is there already.
	Refusal error
}

// starter finds or starts the session that one command line means.
type starter struct {
	account *Account
	query   Query
	launch  Launch
}

// FindOrCreate returns the session that q means, having started it if there was
// none. This dl then holds it, until Close.
func (a *Account) FindOrCreate(ctx context.Context, q Query, launch Launch) (_ Session, err error) {
	if q.dir, err = a.opts.Hop.Check(ctx, launch.Command); err != nil {
		return Session{}, err
	}
	st, unlisted := starter{a, q, launch}, a.rememberPlace(ctx)
	for {
		listed := time.Now()
		sessions, err := a.list(ctx)
		if err != nil {
			return Session{}, err
		}
		s, found, err := st.choose(ctx, withoutLost(sessions))
		switch {
		case err != nil || found:
		case launch.Refusal != nil:
			return Session{}, launch.Refusal
		case unlisted != nil && launch.InContainer:
			return Session{}, unlisted
		default:
			s, err = st.start(ctx, sessions, listed)
		}
		if err == nil {
			a.warnUnlisted(unlisted)
			a.seen.add(s.Name)
		}
		// If another launch has taken the name meanwhile, choose again.
		if !errors.Is(err, holder.ErrNameTaken) {
			return s, err
		}
	}
}

// withoutLost returns the sessions that keep their names. That of a lost session is free.
func withoutLost(sessions []Session) []Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool { return s.State == holder.Lost })
}

// start names and starts a new session, beside those that were there when they were listed.
func (st starter) start(ctx context.Context, sessions []Session, listed time.Time) (Session, error) {
	a, q := st.account, st.query
	name := q.Name
	if name == "" {
		var release func()
		name, release = st.freeName(withoutLost(sessions), listed, q.baseName())
		defer release()
	}
	if lost, found := named(sessions, name); found {
		if err := a.remove(ctx, lost); err != nil {
			return Session{}, err
		}
	}
	s, err := st.create(ctx, q.record(name, st.launch.Variables))
	if err != nil {
		return Session{}, err
	}
	// A line with --name is also the line that attaches, so its user may expect the old session.
	if q.Name != "" {
		a.opts.UI.Note("started a new session, " + name + ", in " + s.Dir)
	}
	if s.Agent != "" {
		a.noteAgents(agentsIn(sessions, s.Dir))
	}
	return s, nil
}

// choose returns the session that the query means, if there is one, and holds it.
func (st starter) choose(ctx context.Context, sessions []Session) (_ Session, found bool, err error) {
	a, q := st.account, st.query
	if q.Name == "" {
		s, found := a.holds.takeFirstFree(ctx, slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool {
			return s.State != holder.Running || !q.returnsTo(s)
		}))
		return s, found, nil
	}
	s, found := named(sessions, q.Name)
	switch {
	case !found:
		return Session{}, false, nil
	case s.State == holder.Unknown:
		return Session{}, false, a.opts.unreadable(s)
	}
	if mismatch := q.mismatch(s); mismatch != "" {
		return Session{}, false, fault.New(fault.Usage, "session %s is already there, and this line asks for %s", s.Name, mismatch).
			WithHint("choose another --name, or attach with: " + a.AttachLine(s))
	}
	a.holds.take(ctx, s.ID)
	return s, true, nil
}

func (st starter) create(ctx context.Context, record holder.Record) (Session, error) {
	a, launch := st.account, st.launch
	columns, rows, _ := term.GetSize(int(launch.Screen.Fd())) // without a terminal, the usual size will do
	a.holds.take(ctx, record.ID)
	record, err := st.startInBest(ctx, holder.Start{
		Record: record, Identity: a.opts.identity(), Command: launch.Command, Attaching: launch.Attaching,
		Columns: cmp.Or(max(columns, 0), 80), Rows: cmp.Or(max(rows, 0), 24),
		Rules: a.opts.Rules(record.Agent), HasPrompt: st.query.Agent.HasPrompt,
	})
	if err != nil {
		a.holds.delete(record.ID)
		return Session{}, err
	}
	return Session{Record: record, State: holder.Running}, nil
}

// Detach leaves s as it is, and tells the user how to attach to it.
func (a *Account) Detach(s Session) {
	a.opts.UI.Note("session " + s.Name + " is " + string(s.State) + "; to attach: " + a.AttachLine(s))
}
