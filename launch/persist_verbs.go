package launch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/repo/git"
)

// Attach returns to a persistent session, and gives its exit status when it
// ends. With no name, the workspace must have just one.
func Attach(ctx context.Context, c Caller, req Request, name string) (int, error) {
	signals := catchSignals()
	defer signals.release()
	j, err := newJob(c, req)
	if err != nil {
		return 0, asError(err)
	}
	defer j.close()
	var s holder.Session
	err = signals.interruptible(ctx, func(ctx context.Context) (err error) {
		if err := j.identify(ctx); err != nil {
			return err
		}
		if s, err = j.session(ctx, name); err != nil || s.State != holder.Running {
			return err
		}
		if !j.wantsPty() {
			return fault.New(fault.Usage, "session %s still runs, and attaching needs a pty", s.Name).
				WithHint("run it in a terminal")
		}
		j.markInUse(ctx, j.heldFile(s.ID))
		return j.rememberHost(ctx)
	})
	if err != nil {
		return 0, asError(err)
	}
	status, err := j.attend(ctx, s, signals)
	return status, asError(err)
}

// End ends a persistent session, and forgets its output.
func End(ctx context.Context, c Caller, req Request, name string) error {
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		s, err := j.session(ctx, name)
		if err != nil {
			return err
		}
		return j.removeSession(ctx, s)
	})
}

// sessions never starts a stopped devpod workspace, where none can be running.
func (j *job) sessions(ctx context.Context) ([]holder.Session, error) {
	if j.ws.pod != nil {
		if now, err := j.podState(ctx); err != nil || now.Down() {
			return nil, err
		}
	}
	if err := j.connect(ctx); err != nil {
		return nil, err
	}
	return j.holder().List(ctx)
}

func (j *job) session(ctx context.Context, name string) (holder.Session, error) {
	sessions, err := j.sessions(ctx)
	if err != nil {
		return holder.Session{}, err
	}
	s := sessionNamed(sessions, name)
	if name == "" && len(sessions) == 1 {
		s = &sessions[0]
	}
	switch {
	case len(sessions) == 0:
		return holder.Session{}, fault.New(fault.Failed, "%s has no session", j.shownName()).WithHint("--persist starts one")
	case s == nil && name == "":
		return holder.Session{}, fault.New(fault.Usage, "%s has %d sessions", j.shownName(), len(sessions)).
			WithHint("name one of: " + sessionNames(sessions))
	case s == nil:
		return holder.Session{}, fault.New(fault.Failed, "%s has no session %q", j.shownName(), name).
			WithHint("it has: " + sessionNames(sessions))
	case s.State == holder.Unknown:
		return holder.Session{}, j.unreadableSession(*s)
	}
	return *s, nil
}

func sessionNames(sessions []holder.Session) string {
	names := make([]string, len(sessions))
	for i, s := range sessions {
		names[i] = s.Name
	}
	return strings.Join(names, ", ")
}

// checkNoSession refuses a verb that would pull the ground from under a session.
func (j *job) checkNoSession(ctx context.Context, verb string) error {
	running, err := j.sessionsInTheWay(ctx)
	if err != nil {
		failure, _ := errors.AsType[*Error](asError(err))
		return fault.New(fault.Failed, "cannot tell whether a session runs in %s: %s", j.label(), cmp.Or(failure.Msg, "interrupted")).
			WithHint("add --force to " + verb + " it all the same")
	}
	if len(running) == 0 {
		return nil
	}
	return fault.New(fault.Failed, "cannot %s %s while a session runs there: %s", verb, j.label(), sessionNames(running)).
		WithHint("end it with dl end " + j.accountSpelling() + " " + running[0].Name + ", or add --force")
}

func (j *job) sessionsInTheWay(ctx context.Context) ([]holder.Session, error) {
	if j.branch() == "" {
		// A devpod workspace is this machine's alone, so looking is seldom needed.
		hosts, err := j.sessionHosts().Read()
		if err == nil && !slices.ContainsFunc(hosts, func(h sessionHost) bool { return h.Workspace == j.accountSpelling() }) {
			return nil, nil
		}
	}
	sessions, err := j.sessions(ctx)
	sessions = slices.DeleteFunc(sessions, func(s holder.Session) bool { return s.State == holder.Ended || s.State == holder.Lost })
	if j.branch() == "" || len(sessions) == 0 {
		return sessions, err
	}
	// Go by the folder: its branch may have been renamed, or a session may have come by --cwd.
	var folder string
	_, err = j.inRepository(func(sh git.Shell) (err error) {
		folder, err = j.gitWorktree().Folder(ctx, sh)
		return err
	})
	return slices.DeleteFunc(sessions, func(s holder.Session) bool { return !strings.HasPrefix(s.Dir+"/", folder+"/") }), err
}
