package own

import (
	"context"
	"errors"

	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/builds"
	"aid/launch/internal/remote"
)

// Follow is [holder.Store.Follow] with this holder's program. It may fail with a *holder.MissingError or a *holder.UnavailableError.
func (h Holder) Follow(ctx context.Context, holders holder.Set, tell func(holder.Snapshot) error) error {
	if why := h.unavailable(remote.Error{}); why != nil {
		return why
	}
	err := h.Store.Follow(ctx, holders, tell, createScript+installScript, "dl_follow", builds.Names()...)
	if failure, ok := errors.AsType[*remote.Error](err); ok {
		if explained := h.explain(failure); explained != nil {
			return explained
		}
	}
	return err
}
