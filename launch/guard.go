package launch

import (
	"context"

	"aid/launch/internal/guard"
	"aid/launch/internal/place"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// containerGuard keeps a verb from ending the sessions that run in a container, and from
// destroying the conversations in its home.
func containerGuard(t target, force bool) workspace.Guard {
	return workspace.Guard{Force: force, Check: func(ctx context.Context, ws workspace.Workspace, verb guard.Verb) error {
		t := t.with(ws)
		if err := checkNoSession(ctx, t, verb); err != nil || verb != guard.Remove && verb != guard.Recreate {
			return err
		}
		return verb.RefuseIfUnsaved(t.label(), workspace.Visit(ctx, ws, func(hop *sshhop.Hop) error { return saveConversations(ctx, t, hop, place.Folder{}) }))
	}}
}

// checkNoSession refuses verb while a session runs in a container.
func checkNoSession(ctx context.Context, t target, verb guard.Verb) error {
	// Only this machine starts sessions in its containers, so its own records can rule them out.
	if !session.MayHaveStarted(t.resolver.Machine, t.ws.Address()) {
		return nil
	}
	var running []session.Session
	hop, closeHop, err := workspace.ConnectIfRunning(ctx, t.ws, false)
	defer closeHop()
	if err == nil {
		running, err = t.sessions(hop).Running(ctx)
	}
	return session.RefuseIfRunning(verb, t.ws.Info().Label, t.ws.Address(), running, err)
}

// guardPlace keeps dl rm from removing the folder of a session that runs, and saves the folder's conversations.
func guardPlace(ctx context.Context, t target, hop *sshhop.Hop, folder place.Folder) error {
	running, err := t.sessions(hop).Running(ctx)
	if err := session.RefuseIfRunning(guard.Remove, t.label(), t.ws.Address(), session.Within(running, folder.Path), err); err != nil {
		return err
	}
	return guard.Remove.RefuseIfUnsaved(t.label(), saveConversations(ctx, t, hop, folder))
}

// saveConversations saves those of a folder, or for the zero value those of the whole account.
func saveConversations(ctx context.Context, t target, hop *sshhop.Hop, folder place.Folder) error {
	conversations, err := t.usualConversations(ctx, hop)
	if err != nil {
		return err
	}
	return conversations.Save(ctx, pairOf(folder.CopyOf, folder.Path))
}
