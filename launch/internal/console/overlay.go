package console

import (
	"io"

	"aid/launch/internal/screen"
)

// underOverlay erases the overlay, calls change, and draws the overlay as it then should be.
// All output and every change to the overlay go through here. So the command never draws
// on top of the overlay, and never scrolls it into the history.
func (c *Console) underOverlay(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.overlay.erase(c.out, c.scan.model)
	change()
	if text := c.currentNotice(); text != "" {
		c.overlay.draw(c.out, c.scan.model, text)
	}
}

// overlay is what dl has drawn over the command's screen. The model never sees it, and so
// knows what lies beneath. A failed write is ignored here, since the next output reports it.
type overlay struct {
	// restore takes it away, on a terminal of that many columns. It is nil while nothing is drawn.
	restore []byte
	columns int
}

// draw shows text on the cursor's row, unless the output has stopped in the middle of a sequence.
func (o *overlay) draw(out io.Writer, m *model, text string) {
	var show []byte
	o.columns = m.fit().Columns
	m.With(func(s *screen.Screen) {
		if start, end := s.Scanner().Unfinished(); start == end {
			show, o.restore = s.Overlay(text)
		}
	})
	if show != nil {
		_, _ = out.Write(show)
	}
}

func (o *overlay) erase(out io.Writer, m *model) {
	if o.restore == nil {
		return
	}
	if size := m.size(); size.Columns != o.columns {
		m.With(func(s *screen.Screen) { o.restore = s.EraseResizedOverlay(size) })
	}
	_, _ = out.Write(o.restore)
	o.restore = nil
}
