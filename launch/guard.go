package launch

import (
	"cmp"
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// sessionGuard keeps a verb from ending the sessions that run in a container.
func sessionGuard(t target, force bool) workspace.Guard {
	return workspace.Guard{Force: force, Check: func(ctx context.Context, ws workspace.Workspace, verb guard.Verb) error {
		// Only this machine starts sessions in its containers, so its own records can rule them out.
		if !session.MayHaveStarted(t.resolver.Here, ws.Address()) {
			return nil
		}
		var running []session.Session
		hop, closeHop, err := workspace.ConnectIfRunning(ctx, ws, false)
		defer closeHop()
		if err == nil {
			running, err = t.with(ws).sessions(hop).Running(ctx)
		}
		return refuseIfRunning(verb, ws.Info().Label, ws, running, err)
	}}
}

// checkNoSessionIn keeps dl rm from removing the folder of a session that runs.
func checkNoSessionIn(ctx context.Context, t target, hop *sshhop.Hop, findFolder func(context.Context) (string, error)) error {
	running, err := t.sessions(hop).Running(ctx)
	if len(running) > 0 {
		// Go by the folder: its branch may have been renamed, or a session may have come by --cwd.
		var folder string
		folder, err = findFolder(ctx)
		running = session.Within(running, folder)
	}
	return refuseIfRunning(guard.Remove, t.label(), t.ws, running, err)
}

// refuseIfRunning refuses verb if sessions run in the place named label, or if listing them failed with err.
func refuseIfRunning(verb guard.Verb, label string, ws workspace.Workspace, running []session.Session, err error) error {
	switch {
	case err != nil:
		return fault.New(fault.Failed, "cannot tell whether a session runs in %s: %s", label, cmp.Or(err.Error(), "interrupted")).
			WithHint("add --force to " + string(verb) + " it all the same")
	case len(running) > 0:
		return fault.New(fault.Failed, "cannot %s %s while a session runs there: %s", verb, label, session.Names(running)).
			WithHint("end it with dl end " + ws.Address() + " " + running[0].Name + ", or add --force")
	}
	return nil
}
