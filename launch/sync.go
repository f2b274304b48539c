package launch

import (
	"context"

	"aid/launch/internal/job"
	"aid/launch/internal/mirror"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Sync pushes and pulls as the caller's checkout and its copy change, until a signal or the end of ctx.
func Sync(ctx context.Context, c Caller, req Request) error {
	req.Flags.Here = true
	return runJobVerb(ctx, c, req, job.OwnCopies, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		checkout, err := t.spec().Checkout(ctx)
		if err != nil {
			return err
		}
		workspace.GuardReconnects(t.ws, hop)
		folder, err := t.spec().Peer(t.site(hop), checkout).FindCopy(ctx)
		if err != nil {
			return err
		}
		// The copy is found, so sessions may come and go from here on.
		at := t.site(hop)
		at.Through, at.Resumable = nil, true
		peer := t.spec().Peer(at, checkout)
		pair := &mirror.Pair{
			Hop: hop, Turns: t.turns(hop, "your changes go then, or at once with dl push --now"),
			Peer: peer, Sync: peer.NewSync(ctx, t.spec().Sending(ctx, at, checkout)), Folder: folder,
		}
		return mirror.Run(ctx, pair, pair)
	})
}
