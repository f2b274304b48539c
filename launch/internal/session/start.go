package session

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/term"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// Launch is what a new session would run.
type Launch struct {
	Command sshhop.Command
	// Variables are Command.Env, each with the layer that it came from.
	Variables env.Variables
	// Stdin and Stdout are the caller's. A terminal gives a new session its size and modes.
	Stdin, Stdout *os.File
	// Detached means that the caller will not attach.
	Detached bool
	// InContainer means that no session may start unless this machine can record its
	// place, since only that record keeps dl stop and dl rm from ending it unasked.
	InContainer bool
	// Refusal, if it is set, is the error for a line that means no session which is there already.
	Refusal error
}

// maxChoices bounds how often dl chooses again because other launches were quicker.
const maxChoices = 20

// starter finds or starts the session that one command line means.
type starter struct {
	account *Account
	query   Query
	launch  Launch
}

// FindOrCreate returns the session that q means, having started it if there was
// none. This dl then holds it, until Close.
//
// It first chooses among the sessions that this machine knows of, which mostly settles
// the matter in one round trip. Otherwise the answer has a listing to choose from.
func (a *Account) FindOrCreate(ctx context.Context, q Query, launch Launch) (Session, error) {
	unlisted := a.rememberPlace(ctx)
	if launch.InContainer {
		launch.Refusal = cmp.Or(launch.Refusal, unlisted)
	}
	st := &starter{a, q, launch}
	guess := st.guess(ctx, a.seen.running())
	for range maxChoices {
		opened, err := st.open(ctx, guess)
		s := opened.Session
		if err == nil && s.ID == "" {
			st.query.dir, guess = opened.Dir, nil
			s, err = st.chooseAgain(ctx, opened.Sessions)
		}
		if err != nil {
			return Session{}, err
		}
		if s.ID != "" {
			a.warnUnlisted(unlisted)
			a.seen.add(s)
			return s, nil
		}
	}
	return Session{}, fault.New(fault.NoLaunch, "cannot take the name %s on %s", cmp.Or(q.Name, q.baseName()), a.opts.Name).
		WithHint("choose another --name")
}

// guess chooses among sessions that may be out of date, and holds the one to return to.
// It takes the line to lead to the same directory as the last one that was spelt alike.
func (st *starter) guess(ctx context.Context, known []Session) *holder.Guess {
	a, q := st.account, &st.query
	for _, s := range known {
		if q.speltLike(s) {
			q.dir = s.Dir
		}
	}
	if q.Name != "" {
		s, found := named(known, q.Name)
		if !found || q.mismatch(s) != "" {
			return &holder.Guess{}
		}
		a.holds.take(ctx, s.ID)
		return &holder.Guess{Back: s}
	}
	guess := &holder.Guess{Rivals: !q.Agent.HasPrompt}
	guess.Back, guess.Passed = a.holds.takeFirstFree(ctx, q.returnsToAny(known))
	for _, s := range known {
		if q.dir != "" && !q.returnsTo(s) {
			guess.Passed = append(guess.Passed, s.ID)
		}
	}
	return guess
}

// chooseAgain returns the session of a fresh listing that the line means, and holds it.
// If there is none, it clears the way for a new one, and returns the zero value.
func (st *starter) chooseAgain(ctx context.Context, sessions []Session) (Session, error) {
	a, q := st.account, st.query
	living := slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool { return s.State == holder.Lost })
	if s, err := st.choose(ctx, living); err != nil || s.ID != "" {
		return s, err
	}
	if st.launch.Refusal != nil {
		return Session{}, st.launch.Refusal
	}
	// The name of a lost session is free.
	if lost, found := named(sessions, cmp.Or(q.Name, freeName(living, q.baseName()))); found {
		return Session{}, a.remove(ctx, lost)
	}
	return Session{}, nil
}

func (st *starter) choose(ctx context.Context, sessions []Session) (Session, error) {
	a, q := st.account, st.query
	if q.Name == "" {
		s, _ := a.holds.takeFirstFree(ctx, q.returnsToAny(sessions))
		return s, nil
	}
	s, found := named(sessions, q.Name)
	switch {
	case !found:
		return Session{}, nil
	case s.State == holder.Unknown:
		return Session{}, a.opts.unreadable(s)
	}
	if mismatch := q.mismatch(s); mismatch != "" {
		return Session{}, fault.New(fault.Usage, "session %s is already there, and this line asks for %s", s.Name, mismatch).
			WithHint("choose another --name, or attach with: " + a.AttachLine(s))
	}
	a.holds.take(ctx, s.ID)
	return s, nil
}

// open has the workspace return to the guessed session, if there is one, or else start a new one.
func (st *starter) open(ctx context.Context, guess *holder.Guess) (opened holder.Opened, err error) {
	a, q, launch := st.account, st.query, st.launch
	opening := holder.Opening{
		Holders: a.holders, Command: &launch.Command, Dir: q.dir, Guess: guess,
		Record: q.record(cmp.Or(q.Name, q.baseName()), launch.Variables), Numbered: q.Name == "",
		Attachment: a.attachment(launch.Stdin, launch.Stdout), Detached: launch.Detached,
	}
	a.holds.take(ctx, opening.Record.ID)
	if launch.Refusal != nil {
		opened, err = a.store.Open(ctx, opening, holder.Creation{})
	} else {
		columns, rows, _ := term.GetSize(int(launch.Stdout.Fd())) // without a terminal, the usual size will do
		opened, err = a.openInBest(ctx, opening, holder.Start{
			Columns: cmp.Or(max(columns, 0), 80), Rows: cmp.Or(max(rows, 0), 24),
			Rules: a.opts.Rules(q.Agent.Name), HasPrompt: q.Agent.HasPrompt,
		})
	}
	if opened.Session.ID == opening.Record.ID {
		st.announce(opened)
	} else {
		a.holds.delete(opening.Record.ID)
	}
	if err == nil {
		a.rememberListing(opened)
	}
	return opened, err
}

// announce tells the user what may be unexpected about a new session.
func (st *starter) announce(opened holder.Opened) {
	a, s := st.account, opened.Session
	// A line with --name is also the line that attaches, so its user may expect the old session.
	if st.query.Name != "" {
		a.opts.UI.Note("started a new session, " + s.Name + ", in " + opened.Dir)
	}
	if s.Agent != "" {
		a.noteAgents(slices.DeleteFunc(agentsIn(opened.Sessions, s.Dir), func(other Session) bool { return other.ID == s.ID }))
	}
}

// rememberListing stores an answer's listing, and lets go of each session but the one that was opened.
func (a *Account) rememberListing(opened holder.Opened) {
	a.seen.replace(opened.Sessions)
	for _, id := range a.holds.releaseOthers(opened.Session.ID) {
		if !slices.ContainsFunc(opened.Sessions, func(s Session) bool { return s.ID == id }) {
			a.holds.delete(id)
		}
	}
}

// Take finds a session by its name, and holds it so that it can be attached to. With
// no name, the account must have just one. A running session needs a pty.
func (a *Account) Take(ctx context.Context, name string, stdin, stdout *os.File, havePty bool) (Session, error) {
	if a.opts.Hop == nil {
		return a.pick(nil, name)
	}
	guess := &holder.Guess{Alone: name == ""}
	if s, err := a.pick(a.seen.running(), name); err == nil && havePty {
		guess.Back = s
		a.holds.take(ctx, s.ID)
	}
	opening := holder.Opening{Holders: a.holders, Guess: guess, Attachment: a.attachment(stdin, stdout), Detached: !havePty}
	opened, err := a.store.Open(ctx, opening, holder.Creation{})
	if err != nil {
		return Session{}, err
	}
	a.rememberListing(opened)
	s := opened.Session
	if s.ID == "" {
		if s, err = a.pick(opened.Sessions, name); err != nil || s.State != holder.Running {
			return s, err
		}
		if !havePty {
			return s, fault.New(fault.Usage, "session %s still runs, and attaching needs a pty", s.Name).WithHint("run it in a terminal")
		}
		a.holds.take(ctx, s.ID)
	}
	a.warnUnlisted(a.rememberPlace(ctx))
	return s, nil
}

// Detach leaves s as it is, and tells the user how to attach to it.
func (a *Account) Detach(s Session) {
	a.opts.UI.Note("session " + s.Name + " is " + string(s.State) + "; to attach: " + a.AttachLine(s))
}

// NoteUncertain tells the user that a launch which was called off may still start its session.
func (a *Account) NoteUncertain() {
	ps := append([]string{"dl", "ps", a.opts.Place.Address}, a.opts.Place.configFlag(a.opts.Machine)...)
	a.opts.UI.Note("the session may start all the same; to see: " + shellword.Line(ps))
}
