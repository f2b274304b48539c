package sshhop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

const (
	// verdictWait bounds the wait for a script's first note.
	verdictWait = 20 * time.Second
	// claimLife is well within the hour for which the host keeps a claim.
	claimLife = 10 * time.Minute
)

var (
	// errUnheard means that a script was sent and no note came back.
	errUnheard = errors.New("no verdict")
	// errDecided calls off the copy of a script that can no longer matter.
	errDecided = errors.New("decided")
)

// start returns the attempt that started the command.
func (r *run) start(ctx context.Context) (*attempt, error) {
	req, claims := r.request(), true
	if err := r.hop.startForwards(ctx, req); err != nil {
		return nil, err
	}
	for {
		sh, err := r.hop.take(ctx, req)
		if err != nil {
			return nil, err
		}
		r.hop.stepLogin(sh)
		got := r.delivery(req).deliver(ctx, sh, claims && len(r.hop.forwards) == 0)
		switch {
		case got.err != nil:
			return nil, r.unheard(got.err)
		case got.note.Kind == shell.Start:
			return got.attempt, nil
		case got.note.Kind == shell.Unclaimed && claims:
			claims, req.FreshLogin = false, true // the probe makes the folder again
		case got.note.Kind == shell.NotFound && !req.Patient && !r.hop.dest.Local && (sh.Reused || sh.Login.Trouble != ""):
			req.FreshLogin, req.Patient = true, true // it may have been installed since
		default:
			return nil, r.refusal(got.note, sh.Login)
		}
	}
}

func (h *Hop) stepLogin(sh *pool.Session) {
	switch trouble := sh.Login.Trouble; {
	case sh.Login.TimedOut && !h.warned:
		// Unlike other trouble this comes and goes, and the environment with it.
		h.warned = true
		h.opts.Warn(trouble + " on " + h.name() + ", so their variables may be missing")
	case trouble != "":
		h.opts.Step(trouble)
	}
	if sh.Reused {
		h.opts.Step("session ready, on a connection that was already open")
	} else {
		h.opts.Step("session ready")
	}
}

// verdict is what became of a script. Its attempt is open only after Start.
type verdict struct {
	attempt *attempt
	note    shell.Note
	err     error
}

// delivery sends one launch script to the host.
type delivery struct {
	pty    bool
	script func(session *pool.Session, claim string) string
	reopen func(context.Context) (*pool.Session, error)
	step   func(string)
}

func (r *run) delivery(req pool.Request) delivery {
	req.Verify, req.FreshLogin = true, false
	reopen := func(ctx context.Context) (*pool.Session, error) { return r.hop.open(ctx, req) }
	return delivery{pty: r.cmd.TTY, script: r.launch, reopen: reopen, step: r.hop.opts.Step}
}

// deliver sends the script to sh. A connection that was kept may have died
// unnoticed, and asking first would cost every launch a round trip. So the
// script claims a file on the host, and if no answer comes a second copy goes
// to a verified connection. At most one of the two can start the command.
func (d delivery) deliver(ctx context.Context, sh *pool.Session, claims bool) verdict {
	if !claims || !sh.Reused || sh.Login.ClaimDir == "" {
		return d.try(ctx, sh, "")
	}
	claim := sh.Login.ClaimDir + "/" + string(sh.Nonce)
	sent := time.Now().Round(0) // the wall clock, which goes on while a laptop sleeps
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(errDecided)
	first, second := make(chan verdict, 1), make(chan verdict, 1)
	go func() { first <- d.try(ctx, sh, claim) }()

	var got verdict
	waiting := 2
	select {
	case got = <-first:
		if waiting--; !errors.Is(got.err, errUnheard) {
			return got
		}
	case <-time.After(pool.Patience):
	}
	d.step("no answer yet; checking the connection")
	go func() {
		sh, err := d.reopen(ctx)
		switch {
		case err != nil:
			second <- verdict{err: err}
		case time.Since(sent) > claimLife:
			_ = sh.Close()
			second <- verdict{err: errUnheard}
		default:
			second <- d.try(ctx, sh, claim)
		}
	}()

	best := verdict{err: errUnheard}
	for ; waiting > 0; waiting-- {
		select {
		case got = <-first:
		case got = <-second:
			if got.err != nil && best.err != nil {
				best = got
				cancel(errDecided) // neither way gets through
			}
		}
		if got.err == nil && got.note.Kind != shell.Taken && got.note.Kind != shell.Unclaimed {
			best = got
			cancel(errDecided) // the other is still waited for, as it may have a question on the terminal
		}
	}
	return best
}

func (d delivery) try(ctx context.Context, sh *pool.Session, claim string) verdict {
	a := send(sh, d.script(sh, claim), d.pty)
	note, err := a.awaitVerdict(ctx)
	if note.Kind != shell.Start {
		a.discard()
		return verdict{note: note, err: err}
	}
	a.process = shell.ProcessOf(note)
	return verdict{attempt: a, note: note}
}

func (a *attempt) awaitVerdict(ctx context.Context) (shell.Note, error) {
	limit := time.After(verdictWait)
	for over, cancelled := a.over, ctx.Done(); ; {
		select {
		case note, ok := <-a.verdict:
			if !ok {
				return note, errUnheard
			}
			return note, nil
		case <-over:
			if over = nil; a.lost {
				limit = time.After(50 * time.Millisecond) // for a note that has arrived
			}
		case <-cancelled:
			// If the command does start, it must get the signal that cancelled it.
			if cancelled, limit = nil, time.After(2*time.Second); errors.Is(context.Cause(ctx), errDecided) {
				limit = time.After(100 * time.Millisecond)
			}
		case <-limit:
			return shell.Note{}, errUnheard
		}
	}
}

// unheard words the fate of a script that may or may not have started.
func (r *run) unheard(err error) error {
	var cause string
	if failure, ok := errors.AsType[*Error](err); ok {
		cause = "; now: " + failure.Msg
	}
	return transport.Fail(StageLost, "lost the connection to %s as the command was starting%s", r.hop.name(), cause).
		WithHint("check on " + r.hop.name() + " whether it ran before you run it again")
}

func (r *run) refusal(note shell.Note, login shell.Login) error {
	where, name := r.hop.name(), "the login shell"
	if len(r.cmd.Argv) > 0 {
		name = fmt.Sprintf("%.80q", r.cmd.Argv[0])
	}
	switch note.Kind {
	case shell.NoDir:
		return transport.Fail(StageDir, "cannot enter the directory %q on %s", r.cmd.Dirs[min(note.Arg(0), len(r.cmd.Dirs)-1)], where).
			WithHint("check the path, or make the directory first")
	case shell.NoExec:
		return transport.Fail(StageNoExec, "cannot run %s on %s", name, where).
			WithHint("check that it is a file that you may execute")
	case shell.NotFound:
		hint := "install it there, or give its full path; for a shell line, use sh -c 'LINE'"
		if login.Trouble != "" {
			hint = login.Trouble + ", so PATH may be short; mend them, or give the command's full path"
		}
		return transport.Fail(StageNotFound, "%s was not found on %s", name, where).WithHint(hint)
	default:
		return transport.Fail(transport.StageShell, "the launch failed on %s before the command started", where).
			WithHint("check that the host's /bin/sh is a POSIX shell")
	}
}
