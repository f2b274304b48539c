package console

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"aid/sshhop/terminal"
)

const (
	// A notice is shown for noticeTime, or until a key once it has had readTime.
	noticeTime, readTime = 4 * time.Second, time.Second
	// progressAfter is how long a step may take without a notice.
	progressAfter = 700 * time.Millisecond
	// maxNotices bounds those that wait for their turn. The oldest go.
	maxNotices = 8
)

// notice is a line of dl's own. The overlay shows one at a time.
type notice struct {
	owner *Subscription
	text  string
	// lasting marks one that stays until it is removed.
	lasting bool
	// shown is when its turn began, or zero.
	shown time.Time
	// drawn means that it has been on the terminal.
	drawn atomic.Bool
}

// draws reports whether the subscriber's notices go on the overlay.
func (s *Subscription) draws() bool { return s.subscriber.Screen && s.console.CanDraw() }

// Notify shows text for a few seconds, after the notices that are waiting. Where it
// cannot be drawn, it is printed.
func (s *Subscription) Notify(text string) {
	c := s.console
	if !s.draws() {
		c.opts.Note(text)
		return
	}
	s.addNotice(func() {
		if slices.ContainsFunc(c.notices, func(other *notice) bool { return other.text == text }) {
			return
		}
		// The oldest makes room, but never a lasting one, which may say what a key will do.
		if i := slices.IndexFunc(c.notices, func(n *notice) bool { return !n.lasting }); i >= 0 && len(c.notices) >= maxNotices {
			c.notices = slices.Delete(c.notices, i, i+1)
		}
		c.notices = append(c.notices, &notice{owner: s, text: text})
	})
}

// Progress shows text ahead of any other notice, once a step is slow and until done is called.
func (s *Subscription) Progress(text string) (done func()) {
	if !s.draws() {
		return func() {}
	}
	c, step, added := s.console, &notice{owner: s, text: text, lasting: true}, make(chan struct{})
	timer := time.AfterFunc(progressAfter, func() {
		s.addNotice(func() { c.notices = slices.Insert(c.notices, 0, step) })
		close(added)
	})
	return func() {
		if !timer.Stop() {
			<-added
			c.removeNotice(step)
		}
	}
}

// Pin shows text at once, ahead of any other notice and until remove is called. drawn reports whether it has
// been on the terminal, which a command can put off by leaving a sequence open. None of the three blocks.
func (s *Subscription) Pin(text string) (drawn func() bool, remove func()) {
	c, pinned, removed := s.console, &notice{owner: s, text: text, lasting: true}, make(chan struct{})
	if s.draws() {
		go func() {
			s.addNotice(func() { c.notices = slices.Insert(c.notices, 0, pinned) })
			<-removed
			c.removeNotice(pinned)
		}()
	}
	return pinned.drawn.Load, func() { close(removed) }
}

// addNotice calls add with the console locked, unless the subscription is closed.
func (s *Subscription) addNotice(add func()) {
	c := s.console
	c.obscured(true) // a subscriber may take a moment, which here holds up no output
	c.changeNotices(func() {
		if slices.Contains(c.subscribed(), s) {
			add()
		}
	})
}

func (c *Console) removeNotice(gone *notice) {
	c.removeNotices(func(n *notice) bool { return n == gone })
}

func (c *Console) removeNotices(gone func(*notice) bool) {
	c.changeNotices(func() { c.notices = slices.DeleteFunc(c.notices, gone) })
}

// changeNotices does not wait for a loan. While one has the screen, the notices wait for their turn.
func (c *Console) changeNotices(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.screenBack != nil {
		change()
		return
	}
	_ = c.redraw(func() []byte { // the next output reports a failed write
		change()
		c.obscured(len(c.notices) > 0)
		return nil
	})
}

// currentNotice returns the line that the overlay is to show, or "". It starts that notice's turn.
func (c *Console) currentNotice() string {
	text := c.offline
	if len(c.notices) > 0 {
		first := c.notices[0]
		if text = first.text; first.shown.IsZero() {
			first.shown = time.Now()
			if !first.lasting {
				time.AfterFunc(noticeTime, func() { c.endTurn(first) })
			}
		}
	}
	if text == "" {
		return ""
	}
	return noticeLine(text)
}

func noticeLine(text string) string {
	return "dl: " + strings.Join(strings.Fields(terminal.Printable(text)), " ")
}

// endTurn removes a notice whose time is up. One that another has covered meanwhile waits for a new turn.
func (c *Console) endTurn(n *notice) {
	c.changeNotices(func() {
		if i := slices.Index(c.notices, n); i == 0 {
			c.notices = c.notices[1:]
		} else {
			n.shown = time.Time{}
		}
	})
}

// dismissNotice takes away a notice that the user has had time to read, since it hides what they type.
func (c *Console) dismissNotice() {
	// Output that waits for a slow terminal holds the lock, and must not hold up the keys.
	if !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	if len(c.notices) > 0 && !c.notices[0].lasting && time.Since(c.notices[0].shown) > readTime {
		go c.removeNotice(c.notices[0])
	}
}

// Print prints a line of dl's own, which stays. It is for when the command no longer shows.
func (s *Subscription) Print(text string) { s.console.opts.Note(text) }
