package console

import (
	"sync/atomic"

	"aid/launch/internal/screen"
)

// guesses is the state of the overlay's guesses. The keys and the command's end
// must not wait for a stalled terminal, so none of it needs the console's lock.
type guesses struct {
	// watching means that [Subscriber.Guess] is called at the next change.
	watching atomic.Bool
	// queued means that a refresh is waiting for the terminal.
	queued atomic.Bool
	// stopped is set while the command does not have the terminal.
	stopped atomic.Bool
	// drawn means that a guess may be on the terminal, or on its way there.
	drawn atomic.Bool
}

// Redraw has the console call Guess soon, and draw its patch. It never blocks.
func (s *Subscription) Redraw() {
	c := s.console
	if !s.draws() {
		return
	}
	if c.guesses.watching.Store(true); !c.guesses.queued.Swap(true) {
		go func() {
			_ = c.underOverlay(func() []byte { // the next output reports a failed write
				c.guesses.queued.Store(false)
				return nil
			})
		}()
	}
}

// guess asks the subscriber for its patch, if it is watching.
func (c *Console) guess(view screen.View) (patch screen.Patch) {
	// The flag is cleared first, so that a Redraw during the call is not lost.
	if !c.guesses.watching.Swap(false) || c.guesses.stopped.Load() || c.offline != "" {
		return patch
	}
	for _, s := range c.subscribed() {
		if s.subscriber.Guess == nil {
			continue
		}
		var watch bool
		if patch, watch = s.subscriber.Guess(view); watch || !patch.Empty() {
			c.guesses.watching.Store(true)
		}
	}
	return patch
}

// overlay returns the overlay for a patch, or nil.
func (g *guesses) overlay(s *screen.Screen, patch screen.Patch) *screen.Overlay {
	overlay := s.Patched(patch)
	if overlay == nil {
		return nil
	}
	// stopGuessing does these two in the other order, so one of us sees the other's flag.
	if g.drawn.Store(true); g.stopped.Load() {
		return nil
	}
	return overlay
}

// stopGuessing takes the guesses away, and allows none until the command starts or is
// resumed. It waits for a stalled terminal only if one shows.
func (c *Console) stopGuessing() {
	if c.guesses.stopped.Store(true); c.guesses.drawn.Load() {
		c.refresh()
	}
}

// suspend hands the terminal to the user's shell, until resumed is called.
func (c *Console) suspend() (resumed func()) {
	c.stopGuessing()
	return func() {
		if c.scan.model != nil {
			c.scan.model.With((*screen.Screen).Forget)
		}
		c.guesses.stopped.Store(false)
	}
}
