package launch

import (
	"context"
	"errors"

	"aid/launch/internal/desktop"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/oncreate"
	"aid/launch/internal/plan"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// runInSession runs the command as a persistent session, or returns to the one that the line means.
func runInSession(ctx context.Context, p planner, signals interrupt.Signals) (int, error) {
	c, account := p.caller, p.sessions(p.Hop)
	defer account.Close()
	features := desktopFeatures(p.target, p.line.request.Agent)
	opener := account.NewOpener(ctx, sessionQuery(p, features.GitHosts), session.Launch{
		Stdin: c.Stdin, Stdout: c.Stdout, Detached: p.flags.Detach, InContainer: workspace.IsContainer(p.ws), Notify: p.notify(),
	})
	// What keeps a new session from starting must not keep the user from one that runs.
	var obstacles []error
	forbidNew := func(why error) {
		obstacles = append(obstacles, why)
		opener.ForbidNew(why)
	}
	if agent := p.line.request.Agent; agent != nil && agent.AttachOnly {
		opener.ForbidNew(fault.New(fault.NoLaunch, "session %s no longer runs", valueOf(p.flags.Name)).WithHint("dl ps lists the sessions"))
	}
	if p.at.OutOfDate != nil {
		forbidNew(p.at.OutOfDate)
	}
	if p.files != nil {
		p.files.OnFailure, p.prefs.OnFailure = forbidNew, forbidNew
	}
	if p.trust != nil && p.trust.OnFailure == nil {
		p.trust.OnFailure = forbidNew
	}
	account.SetBringsRelay(func(session.Session) bool { return features.Any() })
	script := desktop.SessionSetup(features.ToSetUp(p.env.Set.Names()), holder.Folder, p.flags.Detach)
	var (
		s          session.Session
		unanswered bool // the workspace was asked for the session, and has not said what came of that
	)
	err := plan.Start(ctx, signals, func() plan.Plan { return p.plan(opener.Needs(), script) }, func(current plan.Plan) error {
		opener.SetUnprepared(p.onCreate.LeftToSession())
		return signals.Run(ctx, func(ctx context.Context) (err error) {
			s, err = opener.Open(ctx, current)
			unanswered = fault.StageOf(err) == sshhop.StageLost && ctx.Err() != nil
			return err
		})
	})
	if err != nil {
		// A signal may have come too late to stop it.
		if s.ID != "" {
			account.Detach(s)
		} else if unanswered {
			account.NoteUncertain()
		}
		return 0, signals.Run(ctx, func(ctx context.Context) error { return opener.Explain(ctx, err) })
	}
	for _, obstacle := range obstacles {
		c.UI.Warn(obstacle.Error())
	}
	p.resolver.MarkUsed(p.ws)
	if p.flags.Detach {
		if p.onCreate.LeftToSession() {
			err = signals.Run(ctx, func(ctx context.Context) error { return p.onCreate.Follow(ctx, account.InFolder(s), opener.Started()) })
		}
		if !errors.Is(err, oncreate.ErrNotStarted) {
			account.Detach(s)
		}
		return 0, err
	}
	workspace.GuardReconnects(p.ws, p.Hop)
	return attach(ctx, account, s, attaching{p.target, p.Hop, features, p.line.request.Agent != nil, signals})
}

// sessionQuery is what a line asks of a session.
func sessionQuery(p planner, gitHosts []string) session.Query {
	q := session.Query{
		Name: valueOf(p.flags.Name), Args: p.line.argv, Branch: p.branch(),
		Placed: p.at.Chosen && (p.flags.Name == nil || p.line.request.NamesPlace()), Origin: holder.Origin{Dir: p.at.Origin, Cwd: p.flags.Cwd},
	}
	q.GitHosts = gitHosts
	q.Asked, _ = p.rules().Allowed(p.line.asked)
	if a := p.line.request.Agent; a != nil {
		q.Agent = session.Agent{Name: a.Name, Model: a.Model, ModelByConfig: a.ModelByConfig, Yolo: a.Yolo, YoloAsked: a.YoloAsked, HasPrompt: a.HasPrompt}
		q.Args, q.Agent.Any = a.Args, len(a.Again) > 0
	}
	return q
}
