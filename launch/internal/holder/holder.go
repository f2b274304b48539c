// Package holder is the seam between persistent sessions and the programs that
// keep them running in a workspace while nobody is connected.
//
// All of an account's sessions live in one [Store], whichever [Holder] each has.
// So they share one set of names, and one round trip lists them all.
package holder

import (
	"context"
	"os"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/sshhop"
)

// Holder is one way to keep a command running, at the far end of a hop.
type Holder interface {
	// Name is a word that is fit to begin the name of a shell function.
	Name() string
	// Drawback says what a session loses with this holder, as in "which drops ...", or is "".
	Drawback() string
	// Script defines the shell functions that store.sh and drive.sh ask of a holder.
	Script() string
	// Check reports whether the workspace has what the holder needs.
	Check(ctx context.Context) (Readiness, error)
	// Open calls [Store.Open], with this holder for a new session. If one is
	// due, it may fail with a *MissingError or an *UnavailableError.
	Open(ctx context.Context, opening Opening, start Start) (Opened, error)
	// View prepares to show a running session on a console.
	View(a Attachment, c *console.Console) View
	// Collect returns the outcome of a session that has ended. It needs no terminal.
	Collect(ctx context.Context, s Session) (Outcome, error)
	// Remove ends a session if it runs, and deletes it.
	Remove(ctx context.Context, s Session, jobs Jobs) error
}

// Jobs says what becomes of the processes that a command which has ended has left running.
type Jobs string

// The choices, as remove.sh spells them.
const (
	KeepJobs Jobs = "keep"
	EndJobs  Jobs = "end"
)

// View is a session on one terminal, through any number of drops.
type View interface {
	// Show shows the session for as long as it can, and says why that stopped. When
	// returning after a drop it yields to a newer attach, where it first takes over.
	Show(ctx context.Context, returning bool) (Outcome, error)
	// Offline tells the user that the link is down, until Show has something to show.
	Offline(notice string)
	// ClosePaste closes a paste that the attachment has left open, as far as the holder can, and says what has arrived.
	ClosePaste(ctx context.Context) sshhop.Arrival
	// Close hands the terminal back. commandEnded is false if the command goes on unseen.
	Close(commandEnded bool)
}

// MissingError says that a holder has yet to be copied to a workspace.
type MissingError struct {
	// Install copies it. It may fail with an *UnavailableError.
	Install func(context.Context) error
}

func (e *MissingError) Error() string { return "the holder is missing" }

// UnavailableError says why a holder cannot run in a workspace.
type UnavailableError struct{ Why, Hint string }

func (e *UnavailableError) Error() string { return e.Why }

// Set is the holders that this dl has.
type Set []Holder

// Of returns the holder of a record, or nil if the set lacks it. A record that
// names none means the first.
func (set Set) Of(r Record) Holder {
	for _, h := range set {
		if r.Holder == "" || r.Holder == h.Name() {
			return h
		}
	}
	return nil
}

// Label is what a record says of h: nothing for the first holder, which every release of dl has.
func (set Set) Label(h Holder) string {
	if h.Name() == set[0].Name() {
		return ""
	}
	return h.Name()
}

// Readiness is the result of a Check, in words for the user.
type Readiness struct {
	// Subject is what the holder needs.
	Subject string
	Ready   bool
	// Text says what was found, and Hint what to do if that is not enough.
	Text, Hint string
}

// Start is what a holder has to know of a new session, besides its [Opening].
type Start struct {
	Columns, Rows int
	// Rules and Box read the screen of the record's agent. HasPrompt means that it starts with a turn.
	Rules     []agents.Rule
	Box       agents.PromptBox
	HasPrompt bool
	// Record leads to that agent's replies, and Command is the start of its argv.
	Record  agents.Record
	Command []string
	// Notify is left out by a holder that cannot run it. One that can sets the record's Notifies.
	Notify Notify
}

// Notify is a shell line to run at each change that no terminal has shown. Line is empty for none.
type Notify struct{ Line, Workspace string }

// Attachment is one dl's hold on a session, through any number of drops.
type Attachment struct {
	Session Session
	// Token tells this attachment from any other. It becomes the session's Owner.
	Token    string
	Identity Identity
	// BringsRelay means that the desktop's relay follows the attach, so that scripts in the session wait for it.
	BringsRelay bool

	// Env describes the terminal, as NAME=value.
	Env []string
	// Stdin and Stdout are the terminal on which the attach's pty is modelled.
	Stdin, Stdout *os.File
	// Keyboard reads Stdin, or is nil if that is no terminal.
	Keyboard *sshhop.Keyboard
	// Resume lets its input flow, once an attach is ready for that.
	Resume func(sshhop.Arrival)
	// Note prints a line of dl's own.
	Note func(string)
}

// Streams returns that terminal, for [sshhop.Hop.Begin].
func (a Attachment) Streams() sshhop.Streams { return sshhop.Streams{Stdin: a.Stdin, Stdout: a.Stdout} }

// Outcome is how an attach came to its end.
type Outcome struct {
	Reason Reason
	// Status is the exit status, and Output what is left to show, once the command has Exited.
	Status int
	Output []byte
}

// Reason says why an attach stopped.
type Reason int

// The reasons.
const (
	// Interrupted means that the session still runs, and that nobody else has attached.
	Interrupted Reason = iota
	// Exited means that the command has ended.
	Exited
	// TakenOver means that a newer attach has the session.
	TakenOver
	// Removed means that the session was ended and deleted from elsewhere.
	Removed
	// Died means that the holder is gone without a status, and so the session is Lost.
	Died
)
