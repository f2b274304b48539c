package launch

import (
	"context"

	"aid/launch/internal/desktop"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/plan"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// persist runs a plan as a persistent session, or returns to the one that it means.
func persist(ctx context.Context, in entered, l line, p plan.Plan, signals interrupt.Signals) (int, error) {
	c, account := in.caller, in.sessions(in.Hop)
	defer account.Close()
	features := desktopFeatures(in.target, l.request.Agent)
	var unanswered bool // the workspace was asked for the session, and has not said what came of that
	s, err := interrupt.Get(ctx, signals, func(ctx context.Context) (s session.Session, err error) {
		launch := session.Launch{
			Command: p.Command(), Variables: p.Env.Set, Stdin: c.Stdin, Stdout: c.Stdout,
			Detached: in.flags.Detach, InContainer: isContainer(in.ws), Refusal: in.arrival.Behind,
		}
		launch.Command.Setup += desktop.SessionSetup(toSetUp(features, p), holder.Folder)
		err = startWithSetup(ctx, in, l, launch.Command, func(cmd sshhop.Command) (err error) {
			launch.Command = cmd
			s, err = account.FindOrCreate(ctx, sessionQuery(in, l, p), launch)
			unanswered = fault.StageOf(err) == sshhop.StageLost && ctx.Err() != nil
			return err
		})
		return s, err
	})
	if err != nil {
		// A signal may have come too late to stop it.
		if s.ID != "" {
			account.Detach(s)
		} else if unanswered {
			account.NoteUncertain()
		}
		return 0, err
	}
	if behind := in.arrival.Behind; behind != nil {
		c.UI.Warn(behind.Error())
	}
	in.resolver.MarkUsed(in.ws)
	if in.flags.Detach {
		account.Detach(s)
		return 0, nil
	}
	workspace.GuardReconnects(in.ws, in.Hop)
	return attach(ctx, account, s, attaching{in.target, in.Hop, features, signals})
}

// sessionQuery is what a line asks of a session.
func sessionQuery(in entered, l line, p plan.Plan) session.Query {
	t, info := in.target, in.ws.Info()
	q := session.Query{
		Name: valueOf(t.flags.Name), Args: p.Argv, Branch: t.branch(),
		// On this machine a launch always has a directory, the caller's, which the line did not choose.
		Placed: t.flags.Here || t.flags.Cwd != "" || t.branch() != "" || info.Config.Dir != "" || !info.Local && len(p.Dirs) > 0,
	}
	q.Origin.Cwd = t.flags.Cwd
	if t.flags.Here {
		q.Origin.Dir = in.arrival.Dir
	} else if dirs := t.ws.Dirs(info.Config.Dir); len(dirs) > 0 {
		q.Origin.Dir = env.Dir(dirs...)
	}
	q.Asked, _ = t.rules().Allowed(l.asked)
	if a := l.request.Agent; a != nil {
		q.Agent = session.Agent{Name: a.Name, Model: a.Model, Yolo: a.Yolo, YoloAsked: a.YoloAsked, HasPrompt: a.HasPrompt}
		q.Args = a.Args
	}
	return q
}

// attaching is what an attach takes besides its session.
type attaching struct {
	target
	hop      *sshhop.Hop
	features desktop.Features
	signals  interrupt.Signals
}

// attach shows a session on the caller's terminal, and returns its exit status.
func attach(ctx context.Context, account *session.Account, s session.Session, at attaching) (int, error) {
	at.pane.attaching(at.target, s, account.AttachLine(s))
	t := session.Terminal{Stdin: at.caller.Stdin, Stdout: at.caller.Stdout, Signals: at.signals, Board: at.pane.board}
	if at.features != (desktop.Features{}) {
		t.Desktop = desktop.ForSession(ctx, desktopOptions(at.target, at.hop, at.features), account.InFolder(s))
	}
	return account.Attach(ctx, s, t)
}
