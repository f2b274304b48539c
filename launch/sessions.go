package launch

import (
	"cmp"
	"context"
	"errors"

	"aid/launch/internal/desktop"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/job"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Session is a persistent session, as dl ps shows it.
type Session = session.Item

// OtherAgentError is the cause of a launch's error if the line must be run again, with that agent.
type OtherAgentError = session.OtherAgentError

// Sessions lists the persistent sessions of the request's workspace. With none
// it asks, all at once, each place where this machine has started one. If some of
// those do not answer, it returns the sessions of the others with the error.
func Sessions(ctx context.Context, c Caller, req Request) ([]Session, error) {
	if req.Workspace == "" {
		listed, err := surveySessions(ctx, c, req.Flags)
		return exportSessions(nil, listed), verbError(err)
	}
	var listed []session.Listed
	err := runVerbFor(ctx, c, req, forSessions, func(ctx context.Context, t target) (err error) {
		listed, err = listSessions(ctx, t, nil)
		return err
	})
	return exportSessions([]Session{}, listed), err
}

func listSessions(ctx context.Context, t target, answering func()) (listed []session.Listed, err error) {
	err = withSessions(ctx, t, func(account *session.Account) (err error) {
		listed, err = account.List(ctx, answering)
		return err
	})
	return listed, err
}

// forSessions is the purpose of a verb on sessions, whose scripts can be run again after a drop.
var forSessions = purpose{resumable: true}

// runSessionVerb runs a verb on the sessions of the request's workspace.
func runSessionVerb(ctx context.Context, c Caller, req Request, verb func(context.Context, *session.Account) error) error {
	return runVerbFor(ctx, c, req, forSessions, func(ctx context.Context, t target) error {
		return withSessions(ctx, t, func(account *session.Account) error { return verb(ctx, account) })
	})
}

// withSessions calls use with the target's sessions. It never starts a workspace that is stopped.
func withSessions(ctx context.Context, t target, use func(*session.Account) error) error {
	hop, closeHop, err := workspace.ConnectIfRunning(ctx, t.ws, false)
	if err != nil {
		return err
	}
	defer closeHop()
	if hop != nil {
		workspace.GuardReconnects(t.ws, hop)
	}
	return use(t.sessions(hop))
}

// resolvePlace resolves one of several places that are asked at once.
func resolvePlace(c Caller, flags Flags, p session.Visit, use purpose) (target, error) {
	flags.SSHConfig, flags.Transport = p.SSHConfig, cmp.Or(flags.Transport, p.Transport)
	// They cannot share one terminal, so none may ask a question.
	use.noPrompt, use.joinOnly = true, !p.Keep
	return resolve(c, Request{Workspace: p.Address, Flags: flags}, use)
}

func surveySessions(ctx context.Context, c Caller, flags Flags) ([]session.Listed, error) {
	return session.Survey{
		Machine: c.machine(),
		UI:      c.UI,
		Slow: func(p session.Visit) bool {
			t, _ := resolvePlace(c, flags, p, forSessions)
			return workspace.IsContainer(t.ws)
		},
		Ask: func(ctx context.Context, p session.Visit, answering func()) ([]session.Listed, error) {
			switch t, err := resolvePlace(c, flags, p, forSessions); {
			case errors.Is(err, workspace.ErrNoContainer):
				return nil, nil // its sessions went with it
			case err != nil:
				return nil, err
			default:
				return listSessions(ctx, t, answering)
			}
		},
	}.Run(ctx)
}

// exportSessions appends listed to all.
func exportSessions(all []Session, listed []session.Listed) []Session {
	for _, s := range listed {
		all = append(all, s.Item())
	}
	return all
}

// Known is what this machine last saw in a workspace.
type Known = job.Known

// KnownAt returns that for the request's workspace. It connects to nothing.
func KnownAt(c Caller, req Request) Known {
	t, err := resolve(c, req, purpose{})
	if err != nil {
		return Known{}
	}
	return job.Store{Machine: c.machine()}.KnownAt(t.ws.Address())
}

// Attach returns to a persistent session, and gives its exit status when it
// ends. With no name, the workspace must have just one.
func Attach(ctx context.Context, c Caller, req Request, name string) (int, error) {
	signals := interrupt.Catch()
	defer signals.Release()
	var t target
	var hop *sshhop.Hop
	closeHop := func() {}
	defer func() {
		t.pane.Leave()
		closeHop()
	}()
	err := signals.Run(ctx, func(ctx context.Context) (err error) {
		if t, err = identify(ctx, c, req, purpose{shown: true, resumable: true}); err == nil {
			t.pane.Follow(t.paneLabels(), c.wantsPty(req.Flags))
			hop, closeHop, err = workspace.ConnectIfRunning(ctx, t.ws, c.wantsPty(req.Flags))
		}
		return err
	})
	if err != nil {
		return 0, asError(err)
	}
	account := t.sessions(hop)
	defer account.Close()
	features := func(s session.Session) desktop.Features { return desktopFeatures(t, nil, s.GitHosts...) }
	account.SetBringsRelay(func(s session.Session) bool { return features(s).Any() })
	s, err := interrupt.Get(ctx, signals, func(ctx context.Context) (session.Session, error) {
		return account.Take(ctx, name, c.Stdin, c.Stdout, c.wantsPty(req.Flags))
	})
	if err != nil {
		return 0, asError(err)
	}
	workspace.GuardReconnects(t.ws, hop)
	status, err := attach(ctx, account, s, attaching{t, hop, features(s), false, signals})
	return status, asError(err)
}

// End ends a persistent session, and forgets its output.
func End(ctx context.Context, c Caller, req Request, name string) error {
	return runSessionVerb(ctx, c, req, func(ctx context.Context, account *session.Account) error { return account.End(ctx, name) })
}

// EndAll ends every persistent session of the request's workspace.
func EndAll(ctx context.Context, c Caller, req Request) error {
	return runSessionVerb(ctx, c, req, func(ctx context.Context, account *session.Account) error {
		ended, err := account.EndAll(ctx)
		if len(ended) > 0 {
			c.UI.Note("ended " + session.Names(ended))
		}
		return err
	})
}
