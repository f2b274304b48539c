package own

import (
	"context"
	"errors"

	"aid/launch/internal/holder/own/builds"
	"aid/launch/internal/remote"
)

// WatchFiles has the holder's program watch a checkout, and calls changed as package watch describes. It copies
// the program there if need be. It returns only with an error, which is a *holder.UnavailableError if that cannot run there.
func (h Holder) WatchFiles(ctx context.Context, folder string, changed func()) error {
	if why := h.unavailable(remote.Error{}); why != nil {
		return why
	}
	err := h.watchFiles(ctx, folder, changed)
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == codeNoBuild {
		if err = h.install(ctx, failure.Reason); err == nil {
			err = h.watchFiles(ctx, folder, changed)
		}
	}
	if failure, ok := errors.AsType[*remote.Error](err); ok {
		if why := h.unavailable(*failure); why != nil {
			return why
		}
	}
	return err
}

func (h Holder) watchFiles(ctx context.Context, folder string, changed func()) error {
	cmd := h.installCommand("dl_watch_files", append([]string{folder}, builds.Names()...)...)
	cmd.Timeout = 0
	s := remote.Start(ctx, remote.HopRunner{Hop: h.Store.Hop, Resumable: true}, cmd)
	defer s.Close()
	for {
		if _, err := s.Line(); err != nil {
			if err := s.Wait(); err != nil {
				return err
			}
			return errors.New("its watcher has ended")
		}
		changed()
	}
}
