package sshhop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// errSuperseded cancels the copy of a script that can no longer matter.
var errSuperseded = errors.New("superseded")

// noReplyError means that a script was sent and no note came back. It says what was seen instead.
type noReplyError struct {
	seen noReplyKind
	// waited is set for timedOut.
	waited time.Duration
	// status and lastLine are set for sessionEnded.
	status   int
	lastLine string
}

type noReplyKind int

const (
	timedOut noReplyKind = iota
	linkLost
	sessionEnded
)

func (e *noReplyError) Error() string { return e.describe("the host") }

// describe words the error for the user.
func (e *noReplyError) describe(host string) string {
	const when = " as the command was starting"
	switch e.seen {
	case linkLost:
		return "lost the connection to " + host + when
	case sessionEnded:
		return fmt.Sprintf("the session on %s ended with status %d%s%s", host, e.status, when, e.lastLine)
	default:
		return fmt.Sprintf("no reply from %s for %v%s", host, e.waited.Round(time.Second), when)
	}
}

// delivery gets one launch script to the host, and runs it at most once.
//
// A connection that was kept may have died unnoticed, and asking first would cost
// every launch a round trip. So the script claims a file on the host, and if no
// reply comes a second copy goes to a verified connection. Only the copy that
// gets the claim can start the command.
type delivery struct {
	pty    bool
	script func(session *pool.Session, claim string) string
	reopen func(context.Context) (*pool.Session, error) // on a connection that is known to work
	step   func(string)
}

// reply is a script's first note, or why none came.
type reply struct {
	attempt *attempt // nil unless the note is Start
	note    shell.Note
	answers []string
	err     error // a *noReplyError, joined with why no second copy could be sent, if so
}

// conclusive reports whether the reply is from the copy that got the claim.
func (r reply) conclusive() bool {
	return r.err == nil && r.note.Kind != shell.Taken && r.note.Kind != shell.Unclaimed
}

func (d delivery) deliver(ctx context.Context, session *pool.Session, mayClaim bool) reply {
	if !mayClaim || !session.Reused || session.Login.ClaimDir == "" {
		return d.sendCopy(ctx, session, "")
	}
	claim := session.Login.ClaimDir + "/" + string(session.Nonce)
	sent := time.Now().Round(0) // the wall clock, which goes on while a laptop sleeps
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(errSuperseded)
	first, second := make(chan reply, 1), make(chan reply, 1)
	go func() { first <- d.sendCopy(ctx, session, claim) }()

	select {
	case got := <-first:
		if got.err == nil {
			return got
		}
		first <- got
	case <-time.After(pool.Patience):
	}
	d.step("no answer yet; checking the connection")
	go func() { second <- d.sendAgain(ctx, claim, sent) }()
	return awaitBoth(first, second, func() { cancel(errSuperseded) })
}

// awaitBoth returns the reply that counts. A cancelled copy is still waited for, since it
// may have a question open on the terminal.
func awaitBoth(first, second <-chan reply, cancelOther func()) reply {
	var best *reply
	var firstErr, secondErr error
	for first != nil || second != nil {
		var got reply
		select {
		case got = <-first:
			first, firstErr = nil, got.err
		case got = <-second:
			second, secondErr = nil, got.err
		}
		if got.conclusive() {
			best = &got
		}
		if best != nil || secondErr != nil {
			cancelOther()
		}
	}
	if best != nil {
		return *best
	}
	return reply{err: cmp.Or(errors.Join(firstErr, secondErr), errNoClaim)}
}

// errNoClaim means that both copies of a script replied, and neither with its outcome.
var errNoClaim = errors.New("neither copy of the launch could claim it")

// sendAgain sends the second copy, unless the host may have forgotten the claim by now.
func (d delivery) sendAgain(ctx context.Context, claim string, firstSent time.Time) reply {
	session, err := d.reopen(ctx)
	if err != nil {
		return reply{err: err}
	}
	if time.Since(firstSent) > claimLife {
		_ = session.Close()
		return reply{err: &noReplyError{waited: time.Since(firstSent)}}
	}
	return d.sendCopy(ctx, session, claim)
}

// sendCopy sends the script to session, which it closes unless the command starts.
func (d delivery) sendCopy(ctx context.Context, session *pool.Session, claim string) reply {
	script := d.script(session, claim)
	a := send(session, script, d.pty)
	note, err := a.awaitFirstNote(ctx, replyWait+time.Duration(len(script)/slowestRate)*time.Second)
	if err != nil {
		a.discard()
		return reply{err: err}
	}
	if note.Kind != shell.Start {
		a.discard()
		return reply{note: note, answers: a.answers.Texts()}
	}
	a.process = shell.ProcessOf(note)
	session.Started()
	return reply{attempt: a, note: note, answers: a.answers.Texts()}
}

// awaitFirstNote waits a little longer after a cancellation or a lost link, since
// a command that has started must not go unnoticed.
func (a *attempt) awaitFirstNote(ctx context.Context, wait time.Duration) (shell.Note, error) {
	sent, limit := time.Now(), time.After(wait)
	for notes, over, cancelled := a.firstNote, a.over, ctx.Done(); notes != nil || over != nil; {
		select {
		case note, ok := <-notes:
			if ok {
				return note, nil
			}
			notes, limit = nil, time.After(replyWaitStatus)
		case <-over:
			over = nil
			if a.lost {
				limit = time.After(replyWaitLost)
			}
		case <-cancelled:
			cancelled, limit = nil, time.After(replyWaitCancelled)
			if errors.Is(context.Cause(ctx), errSuperseded) {
				limit = time.After(replyWaitSuperseded)
			}
		case <-limit:
			if over == nil && a.lost {
				return shell.Note{}, &noReplyError{seen: linkLost}
			}
			return shell.Note{}, &noReplyError{seen: timedOut, waited: time.Since(sent)}
		}
	}
	if a.lost {
		return shell.Note{}, &noReplyError{seen: linkLost}
	}
	return shell.Note{}, &noReplyError{seen: sessionEnded, status: a.status, lastLine: transport.LastLine(a.noise)}
}
