package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/plan"
)

// Launch is what a new session needs besides its plan.
type Launch struct {
	// Stdin and Stdout are the caller's. A terminal gives a new session its size and modes.
	Stdin, Stdout *os.File
	// Detached means that the caller will not attach.
	Detached bool
	// InContainer means that no session may start unless this machine can record its
	// place, since only that record keeps dl stop and dl rm from ending it unasked.
	InContainer bool
	Notify      Notify
}

// Opener finds or starts the session that one command line means.
//
// It first chooses among the sessions that this machine knows of, and the best holder. That mostly
// settles the matter in one round trip. Otherwise Open is declined for one of the opener's Needs.
type Opener struct {
	account *Account
	query   Query
	launch  Launch
	// unlisted says why this machine could not record the account's place.
	unlisted error
	// forbidden, if set, is returned instead of starting a new session.
	forbidden error
	// unprepared means that on_create has yet to succeed where the command would start. started means that Open has made a session.
	unprepared, started bool

	// guess is nil once the workspace has answered with listing. chosen is then the session to return to, if there is one.
	guess   *holder.Guess
	listing []Session
	chosen  Session

	// holders are those that a new session may still have, best first. passedOver says why not the others.
	holders    []holder.Holder
	passedOver string
	installs   int
}

// NewOpener makes the first choice. It runs nothing in the workspace.
func (a *Account) NewOpener(ctx context.Context, q Query, launch Launch) *Opener {
	o := &Opener{account: a, query: q, launch: launch, unlisted: a.rememberPlace(ctx), holders: a.candidates()}
	if launch.InContainer {
		o.ForbidNew(o.unlisted)
	}
	o.guess = o.makeGuess(ctx, a.seen.running())
	return o
}

// ForbidNew lets the line only return to a session. If it means none, it fails with why. A nil why changes nothing.
func (o *Opener) ForbidNew(why error) { o.forbidden = cmp.Or(o.forbidden, why) }

// SetUnprepared says whether on_create has yet to succeed where the command would start.
// If so, a session that it has ended there gives up its name, so that the same line tries again.
func (o *Opener) SetUnprepared(unprepared bool) { o.unprepared = unprepared }

// Started reports whether the session that Open has returned is a new one.
func (o *Opener) Started() bool { return o.started }

// isVoid reports whether the line may take the name of s.
func (o *Opener) isVoid(s Session) bool {
	return s.State == holder.Lost || o.unprepared && s.State == holder.Ended && s.Status == fault.NoLaunch && s.In(o.query.dir)
}

// Needs are those for which Open may be declined.
func (o *Opener) Needs() []plan.Need {
	return []plan.Need{{Kind: plan.Session, Mend: o.chooseAgain}, {Kind: plan.Holder, Mend: o.provideHolder}}
}

// Open returns the chosen session, or starts one that runs p. This dl then holds it, until Close.
func (o *Opener) Open(ctx context.Context, p plan.Plan) (Session, error) {
	a, s := o.account, o.chosen
	if s.ID == "" {
		opened, err := o.open(ctx, p)
		_, missing := errors.AsType[*holder.MissingError](err)
		_, unavailable := errors.AsType[*holder.UnavailableError](err)
		switch s = opened.Session; {
		case missing || unavailable:
			return Session{}, &plan.DeclinedError{Kind: plan.Holder, Cause: err}
		case err != nil:
			return Session{}, err
		case s.ID == "":
			o.query.dir, o.guess, o.listing = opened.Dir, nil, opened.Sessions
			taken := fault.New(fault.NoLaunch, "cannot take the name %s on %s", cmp.Or(o.query.Name, o.query.baseName()), a.opts.Name)
			if i := slices.IndexFunc(o.listing, func(s Session) bool { return s.Name != o.query.Name && strings.EqualFold(s.Name, o.query.Name) }); i >= 0 {
				taken = fault.New(fault.NoLaunch, "%w, which takes it for %s if its disk ignores case", taken, o.listing[i].Name)
			}
			return Session{}, &plan.DeclinedError{Kind: plan.Session, Cause: taken.WithHint("choose another --name")}
		}
	}
	a.warnUnlisted(o.unlisted)
	if caveat := o.launch.Notify.caveat(s, o.started); caveat != "" {
		a.opts.UI.Warn(caveat)
	}
	a.lendAgent(s)
	a.seen.add(s)
	if !o.started {
		a.seen.file.touch()
	}
	return s, nil
}

// maxInstalls allows for another version of dl deleting the holder between its install and its use.
const maxInstalls = 4

// provideHolder copies the best holder to the workspace, or else goes on to the next.
func (o *Opener) provideHolder(ctx context.Context, r plan.Refusal) error {
	err := r.Cause
	if missing, ok := errors.AsType[*holder.MissingError](err); ok {
		err = &holder.UnavailableError{Why: "dl's holder does not stay on " + o.account.opts.Name}
		if o.installs++; o.installs <= maxInstalls {
			err = missing.Install(ctx)
		}
	}
	unavailable, ok := errors.AsType[*holder.UnavailableError](err)
	if !ok {
		return err
	}
	if o.holders = o.holders[1:]; o.passedOver != "" {
		o.passedOver += "; "
	}
	if o.passedOver += unavailable.Why; len(o.holders) == 0 {
		return fault.New(fault.NoLaunch, "%s", o.passedOver).WithHint(unavailable.Hint)
	}
	return nil
}

// makeGuess chooses among sessions that may be out of date, and holds the one to return to.
// It takes the line to lead to the same directory as the last one that was spelt alike.
func (o *Opener) makeGuess(ctx context.Context, known []Session) *holder.Guess {
	a, q := o.account, &o.query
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

// chooseAgain chooses the session of the fresh listing that the line means, and holds it.
// If there is none, it clears the way for a new one.
func (o *Opener) chooseAgain(ctx context.Context, _ plan.Refusal) (err error) {
	q, living := o.query, slices.DeleteFunc(slices.Clone(o.listing), o.isVoid)
	if o.chosen, err = o.choose(ctx, living); err != nil || o.chosen.ID != "" {
		return err
	}
	if o.forbidden != nil {
		return o.forbidden
	}
	if lost, found := named(o.listing, cmp.Or(q.Name, freeName(living, q.baseName()))); found {
		return o.account.remove(ctx, lost)
	}
	return nil
}

// OtherAgentError says that a line which names no agent means a session of another than its default.
type OtherAgentError struct{ Agent string }

func (e *OtherAgentError) Error() string { return "that session's agent is " + e.Agent }

// Explain returns the error for a launch that has failed with err. That the default agent is missing
// is beside the point if the line means a session of another.
func (o *Opener) Explain(ctx context.Context, err error) error {
	if q := o.query; q.Agent.Any && fault.From(err).Code == fault.NotFound {
		sessions, _ := o.account.survey(ctx, "") // without an answer, err stands
		if s, _ := named(sessions, q.Name); s.Agent != "" && s.Agent != q.Agent.Name && s.State != holder.Lost {
			return &OtherAgentError{s.Agent}
		}
	}
	return err
}

func (o *Opener) choose(ctx context.Context, sessions []Session) (Session, error) {
	a, q := o.account, o.query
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
	case q.Agent.Any && s.Agent != "" && s.Agent != q.Agent.Name:
		return Session{}, &OtherAgentError{s.Agent}
	}
	if mismatch := q.mismatch(s); mismatch != "" {
		return Session{}, fault.New(fault.Usage, "session %s is already there, and this line asks for %s", s.Name, mismatch).
			WithHint("choose another --name, or attach with: " + a.AttachLine(s))
	}
	a.holds.take(ctx, s.ID)
	return s, nil
}

// open has the workspace return to the guessed session, if there is one, or else start a new one.
func (o *Opener) open(ctx context.Context, p plan.Plan) (opened holder.Opened, err error) {
	a, q, launch := o.account, o.query, o.launch
	opening := holder.Opening{
		Holders: a.holders, Plan: &p, Dir: q.dir, Guess: o.guess,
		Record: q.record(cmp.Or(q.Name, q.baseName()), p.Env.Set), Numbered: q.Name == "",
		Attachment: a.attachment(cmp.Or(o.guess, &holder.Guess{}).Back, launch.Stdin, launch.Stdout), Detached: launch.Detached,
	}
	a.holds.take(ctx, opening.Record.ID)
	if o.forbidden != nil {
		opened, err = a.store.Open(ctx, opening, holder.Creation{})
	} else {
		columns, rows, _ := term.GetSize(int(launch.Stdout.Fd())) // without a terminal, the usual size will do
		opening.Record.Holder = a.holders.Label(o.holders[0])
		row := a.opts.Agent(q.Agent.Name)
		opened, err = o.holders[0].Open(ctx, opening, holder.Start{
			Columns: cmp.Or(max(columns, 0), 80), Rows: cmp.Or(max(rows, 0), 24),
			Rules: row.Activity, Box: row.Box, HasPrompt: q.Agent.HasPrompt, Record: row.RecordFor(q.Args), Command: row.Command,
			Notify: holder.Notify{Line: launch.Notify.Line, Workspace: a.opts.Route.Address},
		})
	}
	if opened.Session.ID == opening.Record.ID {
		o.started = true
		o.announce(opened)
	} else {
		a.holds.delete(opening.Record.ID)
	}
	if err == nil {
		a.rememberListing(opened)
	}
	return opened, err
}

// announce tells the user what may be unexpected about a new session.
func (o *Opener) announce(opened holder.Opened) {
	a, s := o.account, opened.Session
	if h := o.holders[0]; h.Drawback() != "" && a.files().firstTime("noted") {
		why := "as the config asks, "
		if o.passedOver != "" {
			why = o.passedOver + ", so "
		}
		a.opts.UI.Note(why + "sessions on " + a.opts.Name + " use " + h.Name() + ", " + h.Drawback())
	}
	// A line with --name is also the line that attaches, so its user may expect the old session.
	if o.query.Name != "" {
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
