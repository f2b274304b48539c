package launch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/job"
	"aid/launch/internal/mirror"
	"aid/launch/internal/repo/transfer"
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
		s := &syncSides{target: t, hop: hop, folder: folder, peer: t.spec().Peer(at, checkout)}
		s.sync = s.peer.NewSync(ctx, t.spec().Sending(ctx, at, checkout))
		return mirror.Run(ctx, s, s)
	})
}

// syncSides implements [mirror.Sides] and [mirror.Listener].
type syncSides struct {
	target
	hop  *sshhop.Hop
	peer transfer.Peer
	sync *transfer.Sync
	// folder is the copy's.
	folder string
	// polls means that the copy cannot be watched, and pullTime is how long the last pull took.
	polls    bool
	pullTime atomic.Int64
}

func (s *syncSides) WatchHere(ctx context.Context, changed func()) error {
	err := s.peer.Repo.Watch(ctx, s.sync.Carried(), changed)
	return fault.New(fault.Failed, "cannot watch %s: %w", s.peer.Repo.Top, err).WithHint("start dl sync again, in the checkout")
}

func (s *syncSides) WatchThere(ctx context.Context, changed func()) error {
	if !s.polls {
		err := s.sessions(s.hop).WatchFiles(ctx, s.folder, changed)
		why, unavailable := errors.AsType[*holder.UnavailableError](err)
		if ctx.Err() != nil || sshhop.Dropped(err) {
			return err
		} else if _, gone := s.peer.FindCopy(ctx); gone != nil {
			return gone
		} else if !unavailable {
			return fault.New(fault.Failed, "cannot watch the copy on %s: %w", s.label(), err).WithHint("start dl sync again")
		}
		s.polls = true
		s.caller.UI.Warn(why.Why + ", so dl asks for the work there at intervals, which is slower")
	}
	for {
		changed()
		select {
		case <-time.After(max(2*time.Second, 20*time.Duration(s.pullTime.Load()))):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if _, err := s.peer.FindCopy(ctx); err != nil {
			return err
		}
	}
}

func (s *syncSides) Push(ctx context.Context) (inTurn bool, err error) {
	if err = s.sync.Push(ctx); errors.Is(err, transfer.ErrInTurn) {
		return true, nil
	}
	return false, err
}

func (s *syncSides) Pull(ctx context.Context) error {
	defer func(start time.Time) { s.pullTime.Store(int64(time.Since(start))) }(time.Now())
	return s.sync.Pull(ctx)
}

func (s *syncSides) AwaitTurns(ctx context.Context) error {
	return s.sessions(s.hop).AwaitTurns(ctx, s.folder, "your changes go then, or at once with dl push --now")
}

func (s *syncSides) Dropped(err error) bool { return sshhop.Dropped(err) }

func (s *syncSides) Reconnect(ctx context.Context) error {
	defer s.caller.UI.Progress("lost the connection to " + s.label() + "; reconnecting")()
	return s.hop.Reconnect(ctx, nil)
}

func (s *syncSides) Current() {
	s.caller.UI.Note("in sync with " + s.label() + "; Ctrl-C stops")
}

func (s *syncSides) Paused(why error) {
	failure := fault.From(why)
	text := "paused: " + failure.Error()
	if failure.Hint != "" {
		text += "\nhint: " + failure.Hint
	}
	s.caller.UI.Warn(text)
}
