package mirror

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/session"
	"aid/sshhop"
)

// Pair is a checkout and its copy in a workspace. It tells the user how their sync stands.
type Pair struct {
	Hop   *sshhop.Hop
	Turns session.Turns
	Peer  transfer.Peer
	Sync  *transfer.Sync
	// Folder is the copy's.
	Folder string

	// polls means that the copy cannot be watched, and pullTime is how long the last pull took.
	polls    bool
	pullTime atomic.Int64
}

// WatchHere implements [Sides].
func (s *Pair) WatchHere(ctx context.Context, changed func()) error {
	err := s.Peer.Repo.Watch(ctx, s.Sync.Carried(), changed)
	return fault.New(fault.Failed, "cannot watch %s: %w", s.Peer.Repo.Top, err).WithHint("start dl sync again, in the checkout")
}

// WatchThere implements [Sides].
func (s *Pair) WatchThere(ctx context.Context, changed func()) error {
	if !s.polls {
		err := s.Turns.Open().WatchFiles(ctx, s.Folder, changed)
		why, unavailable := errors.AsType[*holder.UnavailableError](err)
		if ctx.Err() != nil || sshhop.Dropped(err) {
			return err
		} else if _, gone := s.Peer.FindCopy(ctx); gone != nil {
			return gone
		} else if !unavailable {
			return fault.New(fault.Failed, "cannot watch the copy on %s: %w", s.Peer.Label, err).WithHint("start dl sync again")
		}
		s.polls = true
		s.Peer.UI.Warn(why.Why + ", so dl asks for the work there at intervals, which is slower")
	}
	for {
		changed()
		select {
		case <-time.After(min(max(2*time.Second, 20*time.Duration(s.pullTime.Load())), 20*time.Second)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if _, err := s.Peer.FindCopy(ctx); err != nil {
			return err
		}
	}
}

// Push implements [Sides].
func (s *Pair) Push(ctx context.Context) (inTurn bool, err error) {
	if err = s.Sync.Push(ctx); errors.Is(err, transfer.ErrInTurn) {
		return true, nil
	}
	return false, err
}

// Pull implements [Sides].
func (s *Pair) Pull(ctx context.Context) error {
	defer func(start time.Time) { s.pullTime.Store(int64(time.Since(start))) }(time.Now())
	return s.Sync.Pull(ctx)
}

// AwaitTurns implements [Sides].
func (s *Pair) AwaitTurns(ctx context.Context) error {
	return s.Turns.AwaitTurns(ctx, s.Folder)
}

// Dropped implements [Sides].
func (s *Pair) Dropped(err error) bool { return sshhop.Dropped(err) }

// Reconnect implements [Sides].
func (s *Pair) Reconnect(ctx context.Context) error {
	defer s.Peer.UI.Progress("lost the connection to " + s.Peer.Label + "; reconnecting")()
	return s.Hop.Reconnect(ctx, nil)
}

// Current implements [Listener].
func (s *Pair) Current() {
	s.Peer.UI.Note("in sync with " + s.Peer.Label + "; Ctrl-C stops")
}

// Paused implements [Listener].
func (s *Pair) Paused(why error) {
	failure := fault.From(why)
	text := "paused: " + failure.Error()
	if failure.Hint != "" {
		text += "\nhint: " + failure.Hint
	}
	s.Peer.UI.Warn(text)
}
