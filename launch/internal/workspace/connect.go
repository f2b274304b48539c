package workspace

import (
	"context"

	"aid/sshhop"
)

// Entry is a workspace that has been entered.
type Entry struct {
	// Workspace is as it stands after any build.
	Workspace Workspace
	Hop       *sshhop.Hop
	Made      Made

	// release frees the lock that shows a Container to be in use. It may be nil.
	release func()
}

// Made is what entering brought into being, which --rm may take away again.
type Made int

// The values of Made.
const (
	MadeNothing Made = iota
	// MadeContainer is a container for a folder that was there before.
	MadeContainer
	MadeContainerAndClone
)

// Enter connects to ws, having built or started it if need be. Even if it fails,
// the Entry says what was made, and must be closed.
func Enter(ctx context.Context, ws Workspace, pty bool) (Entry, error) {
	if container, ok := ws.(Container); ok {
		return container.Enter(ctx, pty)
	}
	hop, err := Connect(ctx, ws, pty)
	return Entry{Workspace: ws, Hop: hop}, err
}

// Close leaves the workspace. It may be called more than once.
func (e Entry) Close() {
	if e.Hop != nil {
		e.Hop.Close()
	}
	if e.release != nil {
		e.release()
	}
}

// Identify finishes resolving ws, if that takes the network.
func Identify(ctx context.Context, ws Workspace) (Workspace, error) {
	if container, ok := ws.(Container); ok {
		return container.Identify(ctx)
	}
	return ws, nil
}

// Connect opens a hop to ws and logs in.
func Connect(ctx context.Context, ws Workspace, pty bool) (*sshhop.Hop, error) {
	hop, err := ws.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := ws.Login(ctx, hop, pty); err != nil {
		hop.Close()
		return nil, err
	}
	return hop, nil
}

// ConnectIfRunning is like Connect, but does not start a Container that is stopped.
// The hop is then nil. Either way the caller must call closeHop.
func ConnectIfRunning(ctx context.Context, ws Workspace, pty bool) (hop *sshhop.Hop, closeHop func(), err error) {
	if container, ok := ws.(Container); ok {
		if stopped, err := container.Stopped(ctx); stopped || err != nil {
			return nil, func() {}, err
		}
	}
	if hop, err = Connect(ctx, ws, pty); err != nil {
		return nil, func() {}, err
	}
	return hop, hop.Close, nil
}

// GuardReconnects keeps a hop that is connected to ws from starting it again after it was stopped.
func GuardReconnects(ws Workspace, hop *sshhop.Hop) {
	if container, ok := ws.(Container); ok {
		hop.GuardDials(container.MayReconnect)
	}
}

// Disconnect closes the shared connections to ws, and returns how many launches still use them.
func Disconnect(ctx context.Context, ws Workspace, runDir string) (inUse int, err error) {
	hop, err := ws.Open(ctx)
	if err != nil {
		return 0, err
	}
	hop.Close() // it was opened only to learn the account
	if runDir == "" {
		return 0, nil
	}
	return sshhop.Disconnect(runDir, hop.Account())
}
