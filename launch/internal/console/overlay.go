package console

import (
	"bytes"
	"slices"

	"aid/launch/internal/screen"
)

// The sequences between which a terminal shows no change.
const frameStart, frameEnd = "\x1b[?2026h", "\x1b[?2026l"

// underOverlay erases the overlay, writes what change returns, and draws the overlay as it then
// should be, all in one write. All output and every change to the overlay go through here or
// through pass. So the command never draws on top of the overlay, and never scrolls it into the history.
func (c *Console) underOverlay(change func() []byte) error {
	c.lockScreen()
	defer c.mu.Unlock()
	return c.redraw(change)
}

// redraw is underOverlay for a caller that holds mu, while no loan has the screen.
func (c *Console) redraw(change func() []byte) error {
	was := c.overlay
	erase := c.erase()
	output := change()
	draw := c.draw()
	if len(output) == 0 && was != nil && c.overlay != nil && was.Same(c.overlay) {
		return nil
	}
	return c.flush(erase, output, draw)
}

// refresh brings the overlay up to date. A failed write is ignored, since the next output reports it.
func (c *Console) refresh() { _ = c.underOverlay(func() []byte { return nil }) }

// pass is underOverlay for a piece of the command's output. The caller holds mu.
//
// If the piece leaves a frame open, the overlay cannot come back in this write. So it is
// erased only inside that frame, and the terminal goes on showing it until the frame ends.
func (c *Console) pass(output []byte) error {
	var before []byte
	if c.overlay != nil || c.guesses.watching.Load() {
		if at := bytes.LastIndex(output, []byte(frameStart)); at >= 0 && !bytes.Contains(output[at:], []byte(frameEnd)) {
			if at > 0 {
				before = slices.Concat(c.erase(), c.scanned(output[:at]), c.draw())
			}
			before, output = append(before, c.scanned([]byte(frameStart))...), output[at+len(frameStart):]
		}
	}
	return c.flush(append(before, c.erase()...), c.scanned(output), c.draw())
}

// scanned scans output and returns it. That comes before the write, so that Reset knows of one that is stalled.
func (c *Console) scanned(output []byte) []byte {
	c.scan.feed(output)
	return output
}

// flush makes one write, or none if there is nothing to write.
func (c *Console) flush(before, output, after []byte) (err error) {
	if len(before)+len(after) > 0 {
		output = slices.Concat(before, output, after)
	}
	if len(output) > 0 {
		_, err = c.out.Write(output)
	}
	if c.overlay == nil {
		c.guesses.drawn.Store(false)
	}
	return err
}

// erase returns the bytes that take the overlay away.
func (c *Console) erase() []byte {
	overlay := c.overlay
	if overlay == nil {
		return nil
	}
	c.overlay = nil
	return overlay.Erase(c.scan.model.size())
}

// draw returns the bytes that show a notice, or else the guesses. With neither it leaves the model alone.
func (c *Console) draw() []byte {
	notice := c.currentNotice()
	if notice == "" && !c.guesses.watching.Load() {
		return nil
	}
	c.scan.model.fit()
	c.scan.model.With(func(s *screen.Screen) {
		start, end := s.Scanner().Unfinished()
		// A frame that a drop has cut does not end until the link is back.
		if start != end || s.Scanner().InFrame() && c.offline == "" {
			return
		}
		if patch := c.guess(s.View()); notice != "" {
			if c.overlay = s.Notice(notice); len(c.notices) > 0 {
				c.notices[0].drawn.Store(true)
			}
		} else {
			c.overlay = c.guesses.overlay(s, patch)
		}
	})
	if c.overlay == nil {
		return nil
	}
	return c.overlay.Show
}
