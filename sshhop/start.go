package sshhop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aid/sshhop/environ"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// run is one Command on one Hop.
type run struct {
	hop     *Hop
	cmd     *Command
	streams *Streams
	check   bool            // stop short of the command, for Hop.Check
	stty    func() []string // the modes and size for a pty, as they are now
}

// start starts the command. Its output is held back until the monitor follows it.
// A signal that cancels the start gives a signalledError; one that comes too late
// for that is left for the monitor to pass on.
func (r *run) start(ctx context.Context) (*monitor, error) {
	if err := validate(r.cmd); err != nil {
		return nil, err
	}
	ctx, caught := cancelOnSignal(ctx, r.streams.Signals)
	a, err := r.launch(ctx)
	sig := caught()
	if err != nil {
		if sig != 0 && stageOf(err) != StageLost {
			return nil, signalledError{sig}
		}
		return nil, err
	}
	m := newMonitor(r, a)
	if sig != 0 {
		m.signals <- sig
	}
	if r.streams.Started != nil {
		r.streams.Started()
	}
	return m, nil
}

// launch sends the launch script, and again after a refusal that reading the login
// environment anew may cure. It returns the attempt that started the command.
func (r *run) launch(ctx context.Context) (*attempt, error) {
	req, claims := r.request(), true
	for {
		sh, err := r.hop.take(ctx, req)
		if err != nil {
			return nil, err
		}
		got := r.delivery(req).deliver(ctx, sh, claims)
		switch {
		case got.err != nil:
			return nil, r.uncertain(got.err, sh.Login)
		case got.note.Kind == shell.Start:
			r.hop.forwards.settleOn(ctx, got.attempt.Link)
			r.answer(got.answers)
			return got.attempt, nil
		case got.note.Kind == shell.Declined:
			return nil, r.declined(got.answers)
		case got.note.Kind == shell.Unclaimed && claims:
			claims, req.FreshLogin = false, true // the probe makes the folder again
		case got.note.Kind == shell.Stale && !req.FreshLogin:
			r.hop.opts.Step("a start-up file has changed")
			req.FreshLogin = true
		case got.note.Kind == shell.NotFound && !req.FreshLogin && !r.hop.dest.Local && sh.Reused:
			req.FreshLogin = true // it may have been installed since
		default:
			return nil, r.refusal(got.note, sh.Login)
		}
	}
}

// declined is the error for a script that has called hop_decline, whose reason is its last answer.
func (r *run) declined(answers []string) error {
	cause := &DeclinedError{message: "the command on " + r.hop.name() + " chose not to start"}
	if last := len(answers) - 1; last >= 0 {
		cause.Reason = answers[last]
		r.answer(answers[:last])
	}
	return transport.Fail(StageDeclined, "%w", cause).WithHint("run it again")
}

func (r *run) answer(answers []string) {
	for _, text := range answers {
		if r.cmd.TTY {
			text = strings.ReplaceAll(text, "\r\n", "\n") // undo what the pty did
		}
		if r.cmd.Answer != nil {
			r.cmd.Answer(text)
		}
	}
}

func (r *run) request() pool.Request {
	ownLogin := r.hop.opts.ForShell && r.cmd.TTY && len(r.cmd.Argv) == 0
	return pool.Request{Pty: r.cmd.TTY, FreshLogin: r.cmd.FreshLogin, Watch: r.cmd.Resumable, OwnLogin: ownLogin}
}

// script is the command as a script for sh.
func (r *run) script(sh *pool.Session, claim string) string {
	cmd := r.cmd
	l := shell.Launch{
		Argv: cmd.Argv, Base: sh.Login, Env: cmd.Env, Unset: cmd.Unset, Dirs: cmd.Dirs, Enter: cmd.Enter, Verify: cmd.Verify, Setup: cmd.Setup,
		Library: sh.Lacking(slices.Concat(cmd.Library, cmd.SetupLibrary)), Claim: claim, Check: r.check,
	}
	if cmd.Inner != nil {
		l.Inner = r.hop.standalone(cmd.Inner, sh.Login.Hooks)
		l.Library = append(l.Library, sh.Lacking(slices.Concat(cmd.Inner.Library, shell.Stored(cmd.Inner.SetupLibrary)))...)
	}
	if cmd.TTY {
		l.Stty = r.stty()
		l.Term = r.hop.replaceableTerm(cmd)
		if len(cmd.Argv) == 0 {
			l.LoginShell, l.Base = true, shell.Login{} // it reads those files itself
		}
	}
	return l.Script(sh.Nonce, cmd.TTY)
}

func (r *run) delivery(req pool.Request) delivery {
	script := r.script
	if req.FreshLogin {
		// A start-up file that changes all the time must not refuse the launch twice.
		script = func(sh *pool.Session, claim string) string {
			sh.Login.Files = shell.Files{}
			return r.script(sh, claim)
		}
	}
	req.Verify, req.FreshLogin = true, false
	reopen := func(ctx context.Context) (*pool.Session, error) { return r.hop.open(ctx, req) }
	return delivery{pty: r.cmd.TTY, script: script, reopen: reopen, step: r.hop.opts.Step}
}

// calledOff is the error for a command that the caller gave up.
func (r *run) calledOff() error {
	return transport.Fail(StageLeft, "the command on %s was called off", r.hop.name()).WithHint("run it again")
}

// uncertain is the error for a command that may or may not have started.
func (r *run) uncertain(err error, login shell.Login) error {
	seen, now := err.Error(), ""
	hint := "check on " + r.hop.name() + " whether it ran before you run it again"
	if failure, ok := errors.AsType[*Error](err); ok {
		now = "; now: " + failure.Msg
	}
	if noReply, ok := errors.AsType[*noReplyError](err); ok {
		seen = noReply.describe(r.hop.name())
		if noReply.seen == timedOut && login.Hooks != (shell.Hooks{}) && now == "" {
			hint += fmt.Sprintf("; if direnv or mise takes over %v in that directory, let it finish in a shell there first", replyWait)
		}
	}
	return transport.Fail(StageLost, "%s%s", seen, now).WithHint(hint)
}

// refusal is the error for a script that said why it started nothing.
func (r *run) refusal(note shell.Note, login shell.Login) error {
	if r.cmd.Inner != nil {
		// It is checked first, and the command around it is the caller's own plumbing.
		return (&run{hop: r.hop, cmd: r.cmd.Inner}).refusal(note, login)
	}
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
		return r.notFound(name, login)
	default:
		return transport.Fail(transport.StageShell, "the launch failed on %s before the command started", where).
			WithHint("check that the host's /bin/sh is a POSIX shell")
	}
}

// replaceableTerm is the TERM that gives way to a common one if the host lacks it,
// or "". That is this machine's own, and never one that the user chose.
func (h *Hop) replaceableTerm(cmd *Command) string {
	if term := environ.Get(cmd.Env, "TERM"); cmd.TTY && !h.dest.Local && term == environ.Get(h.opts.Environ, "TERM") {
		return term
	}
	return ""
}
