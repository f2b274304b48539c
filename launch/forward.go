package launch

import (
	"context"
	"slices"

	"aid/launch/internal/workspace"
)

// Forward forwards ports or sockets of this machine to the request's workspace, until a
// signal or the end of ctx. Each is spelt as for -L. It rides out a dropped link.
func Forward(ctx context.Context, c Caller, req Request, specs []string) error {
	req.Flags.LocalForward = slices.Concat(req.Flags.LocalForward, specs)
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		return workspace.HoldForwards(ctx, t.ws, specs, c.UI.Note)
	})
}
