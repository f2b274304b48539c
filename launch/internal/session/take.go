package session

import (
	"context"
	"os"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/sshhop/shellword"
)

// Take finds a session by its name, and holds it so that it can be attached to. With
// no name, the account must have just one. A running session needs a pty.
func (a *Account) Take(ctx context.Context, name string, stdin, stdout *os.File, havePty bool) (Session, error) {
	if a.opts.Hop == nil {
		return a.pick(nil, name)
	}
	guess := &holder.Guess{}
	if s, err := a.pick(a.seen.running(), name); err == nil && havePty {
		if guess.Back = s; name == "" {
			guess.Among = []Session{s}
		} else if name != s.Name {
			guess.Among = a.seen.known
		}
		a.holds.take(ctx, s.ID)
	}
	opening := holder.Opening{Holders: a.holders, Guess: guess, Attachment: a.attachment(guess.Back, stdin, stdout), Detached: !havePty}
	opened, err := a.store.Open(ctx, opening, holder.Creation{})
	if err != nil {
		return Session{}, err
	}
	a.rememberListing(opened)
	s := opened.Session
	if s.ID == "" {
		// Only a survey has the branches that are checked out.
		if len(opened.Sessions) > 0 && len(fitting(opened.Sessions, name)) == 0 {
			if opened.Sessions, err = a.survey(ctx, ""); err != nil {
				return s, err
			}
		}
		if s, err = a.pick(opened.Sessions, name); err != nil || s.State != holder.Running {
			return s, err
		}
		if !havePty {
			return s, fault.New(fault.Usage, "session %s still runs, and attaching needs a pty", s.Name).WithHint("run it in a terminal")
		}
		a.holds.take(ctx, s.ID)
	}
	a.lendAgent(s)
	a.warnUnlisted(a.rememberPlace(ctx))
	a.seen.file.touch()
	return s, nil
}

// Detach leaves s as it is, and tells the user how to attach to it.
func (a *Account) Detach(s Session) {
	a.opts.UI.Note("session " + s.Name + " is " + string(s.State) + "; to attach: " + a.AttachLine(s))
}

// NoteUncertain tells the user that a launch which was called off may still start its session.
func (a *Account) NoteUncertain() {
	ps := append([]string{"dl", "ps", a.opts.Route.Address}, a.opts.Route.ConfigFlag(a.opts.Machine)...)
	a.opts.UI.Note("the session may start all the same; to see: " + shellword.Line(ps))
}
