package launch

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"syscall"
	"time"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/shellword"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// visit is one dl's stay with a session, through any number of drops.
type visit struct {
	*job
	attachment holder.Attachment
	terminal   sshhop.Command
	// offline is set from a drop until the screen is back.
	offline bool
	shown   bool // the last output
}

// attend stays with a session until it ends, and returns its status. A signal
// detaches.
func (j *job) attend(ctx context.Context, s holder.Session, signals signals) (status int, err error) {
	v := &visit{job: j, attachment: holder.Attachment{Session: s, Token: rand.Text(), Identity: j.identity()}}
	unlabel := func() {}
	defer func() { unlabel() }()
	label := sync.OnceFunc(func() { unlabel = announce(j.Caller, j.resumeRequest(s), j.label(), s.Name) })
	v.terminal = sshhop.Command{
		Env: j.fromCaller("terminal", terminalNames).entries(), Stdin: j.Stdin, Stdout: j.Stdout,
		Started: func() {
			v.offline = false
			label()
		},
	}
	if j.ws.pod != nil {
		j.hop.GuardDials(j.podStillRuns)
	}

	err = signals.interruptible(ctx, func(ctx context.Context) (err error) {
		status, err = v.stay(ctx)
		return err
	})
	detached := "detached from session " + s.Name + ", which goes on"
	if fault.StageOf(err) == sshhop.StageLeft {
		return 0, fault.New(fault.NoLaunch, "%s", detached).WithHint("to return: " + j.attachLine(s))
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Code == 128+int(syscall.SIGINT) {
		failure.Msg, failure.Hint = detached, "to return: "+j.attachLine(s)
	}
	return status, err
}

// resumeRequest is the request as it must be repeated in order to attach to s.
func (j *job) resumeRequest(s holder.Session) Request {
	req := j.Request
	if j.Agent != nil {
		agent := *j.Agent
		agent.Model, agent.Yolo = s.Model, s.Yolo
		req.Agent = &agent
	}
	return req
}

func (v *visit) stay(ctx context.Context) (int, error) {
	for quick := 0; quick < 3; {
		began := time.Now()
		status, over, err := v.attach(ctx)
		switch {
		case sshhop.Dropped(err) && ctx.Err() == nil:
			if err := v.reconnect(ctx); err != nil {
				return 0, err
			}
		case over || err != nil:
			return status, err
		case time.Since(began) < 5*time.Second:
			quick++ // one may come of two attaches at once
		}
	}
	return 0, fault.New(fault.NoLaunch, "cannot attach to session %s", v.attachment.Session.Name).
		WithHint("see what tmux says above; the session goes on")
}

// attach shows the session for as long as it can, and then finds out why it stopped.
func (v *visit) attach(ctx context.Context) (status int, over bool, err error) {
	s := v.attachment.Session
	if s.State == holder.Running {
		err := v.holder().Attach(ctx, v.attachment, v.terminal)
		if v.attachment.Returning = true; err != nil {
			return 0, false, err
		}
		sessions, err := v.holder().List(ctx)
		if err != nil {
			return 0, false, err
		}
		i := slices.IndexFunc(sessions, func(now holder.Session) bool { return now.ID == s.ID })
		if i < 0 {
			v.forgetHeld(s.ID)
			return 0, true, fault.New(fault.NoLaunch, "session %s was ended from elsewhere", s.Name).
				WithHint("dl ps lists the sessions")
		}
		s = sessions[i]
	}

	switch {
	case s.State == holder.Ended:
		return s.Status, true, v.collect(ctx, s)
	case s.State == holder.Lost:
		_ = v.removeSession(ctx, s) // the next launch tries again
		return 0, true, fault.New(fault.NoLaunch, "session %s is gone without a status, as after a restart of %s", s.Name, v.shownName()).
			WithHint("start it again; --continue picks up an agent's conversation")
	case s.Owner != v.attachment.Token && s.Owner != v.attachment.Session.Owner:
		return 0, true, fault.New(fault.NoLaunch, "session %s was taken over by another attach", s.Name).
			WithHint("to take it back: " + v.attachLine(s))
	}
	return 0, false, nil
}

// collect shows an ended session's last output, and forgets the session.
func (v *visit) collect(ctx context.Context, s holder.Session) error {
	if !v.shown {
		if err := v.holder().Output(ctx, s, terminal.Writer(v.Stdout)); err != nil {
			return err
		}
		v.shown = true
	}
	_ = v.removeSession(ctx, s) // at worst dl ps still lists it
	return nil
}

func (v *visit) reconnect(ctx context.Context) error {
	if !v.offline {
		v.offline = true
		v.UI.Note("lost the connection to " + v.shownName() + "; reconnecting (Ctrl-C gives up, and " + v.attachment.Session.Name + " goes on)")
	}
	return v.hop.Reconnect(ctx, v.Stdin)
}

// podStillRuns guards each later connection, which would start a stopped workspace.
func (j *job) podStillRuns(ctx context.Context) error {
	cli, err := j.devpodCLI()
	now := devpod.NotFound
	if record, _ := j.ws.pod.store.Get(j.ws.pod.id); err == nil && record != nil {
		now, err = cli.Status(ctx, j.ws.pod.id)
	}
	switch {
	case err == nil && now == devpod.Running:
		return nil
	case err == nil && now.Down():
		return &sshhop.Error{Stage: "stopped", Msg: j.shownName() + " was stopped, and its sessions with it", Hint: "launch again to start it"}
	}
	return &sshhop.Error{Stage: sshhop.StageNetwork, Msg: "devpod cannot tell whether " + j.shownName() + " runs", Hint: "try: devpod status " + j.ws.pod.id}
}

// attachLine is the line that returns to s. For an agent it is aid's, which
// sets the hint that a session manager needs.
func (j *job) attachLine(s holder.Session) string {
	words := flagWords{"dl", "attach", j.accountSpelling(), s.Name}
	if s.Agent != "" {
		words = flagWords{"aid", j.accountSpelling(), "--agent", s.Agent, "--name", s.Name}
	}
	if j.Flags.SSHConfig != "" && j.sshConfig(j.Flags.SSHConfig) != j.sshConfig("") {
		words = append(words, "-F", j.sshConfig(j.Flags.SSHConfig))
	}
	return shellword.Line(words)
}
