package launch

import (
	"context"

	"aid/launch/internal/interrupt"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
)

// persist runs a plan as a persistent session, or returns to the one that it means.
func persist(ctx context.Context, in entered, p plan, signals interrupt.Signals) (int, error) {
	account := in.sessions(in.Hop)
	defer account.Close()
	s, err := interrupt.Get(ctx, signals, func(ctx context.Context) (session.Session, error) {
		launch := session.Launch{Command: p.command(in.caller), Variables: p.env.Set, Screen: in.caller.Stdout}
		return account.FindOrCreate(ctx, sessionQuery(in.target, p), launch)
	})
	if err != nil {
		return 0, err
	}
	in.resolver.MarkUsed(in.ws)
	if in.flags.Detach {
		account.Detach(s)
		return 0, nil
	}
	workspace.GuardReconnects(in.ws, in.Hop)
	return account.Attach(ctx, s, terminalFor(in.target, p.request, s, signals))
}

// sessionQuery is what a plan asks of a session.
func sessionQuery(t target, p plan) session.Query {
	info := t.ws.Info()
	q := session.Query{
		Name: valueOf(t.flags.Name), Args: p.argv, Branch: t.branch(),
		// On this machine a launch always has a directory, the caller's, which the line did not choose.
		Placed: t.flags.Cwd != "" || t.branch() != "" || info.Config.Dir != "" || !info.Local && len(p.dirs) > 0,
	}
	q.Asked, _ = t.rules().Allowed(p.asked)
	if a := p.request.Agent; a != nil {
		q.Agent = session.Agent{Name: a.Name, Model: a.Model, Yolo: a.Yolo, YoloAsked: a.YoloAsked, HasPrompt: a.HasPrompt}
		q.Args = a.Args
	}
	return q
}

// terminalFor is the caller's terminal and pane, as s is to be shown there.
func terminalFor(t target, req Request, s session.Session, signals interrupt.Signals) session.Terminal {
	// The line that resumes the session must ask for its model and approval mode.
	if req.Agent != nil {
		agent := *req.Agent
		agent.Model, agent.Yolo = s.Model, s.Yolo
		req.Agent = &agent
	}
	return session.Terminal{
		Stdin: t.caller.Stdin, Stdout: t.caller.Stdout, Signals: signals,
		Announce: func() func() { return announce(t.caller, req, t.label(), s.Name) },
	}
}
