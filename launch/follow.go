package launch

import (
	"context"

	"aid/launch/internal/session"
)

// Update is one thing that has happened to the persistent sessions that are followed.
type Update = session.Update

// The kinds of Update. Package session describes them.
const (
	SessionAppeared = session.Appeared
	SessionChanged  = session.Changed
	SessionGone     = session.Gone
	PlaceOffline    = session.Offline
	PlaceOnline     = session.Online
	CaughtUp        = session.CaughtUp
)

// Follower is the type of Follow, which calls tell with each session of the request's workspace, or with none of
// every place, and then with each change, in order and from one goroutine. It returns when ctx ends or tell fails.
type Follower func(ctx context.Context, c Caller, req Request, tell func(Update) error) error
