package launch

import (
	"context"
	"errors"

	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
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
	PlaceForgotten  = session.Forgotten
	CaughtUp        = session.CaughtUp
)

// Follow calls tell with each session of the request's workspace, or with none of every place, and then with
// each change, in order and one at a time. It returns when ctx ends or tell fails. It catches no signal.
func Follow(ctx context.Context, c Caller, req Request, tell func(Update) error) error {
	var standing sshhop.Standing
	defer standing.Close()
	places, err := placesOf(ctx, c, req, &standing)
	if err == nil {
		err = places.Follow(ctx, tell)
	}
	return verbError(err)
}

// placesOf returns the request's workspace, or with none every place where this machine has had a session.
func placesOf(ctx context.Context, c Caller, req Request, standing *sshhop.Standing) (session.Places, error) {
	following := forSessions
	following.standing = standing
	places := session.Places{Machine: c.machine(), UI: c.UI}
	if req.Workspace != "" {
		t, err := identify(ctx, c, req, following)
		if err != nil {
			return places, err
		}
		places.Only = new(t.route())
		places.Open = func(ctx context.Context, _ session.Visit, use func(*session.Account) error) error {
			return withSessions(ctx, t, use)
		}
		return places, nil
	}
	places.Open = func(ctx context.Context, v session.Visit, use func(*session.Account) error) error {
		switch t, err := resolvePlace(c, req.Flags, v, following); {
		case errors.Is(err, workspace.ErrNoContainer):
			return nil // its sessions went with it
		case err != nil:
			return err
		default:
			return withSessions(ctx, t, use)
		}
	}
	return places, nil
}
