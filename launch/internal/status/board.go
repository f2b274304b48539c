package status

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"aid/agents"
	"aid/launch/internal/console"
)

// The longest that offline and obscure wait for the reader. The first holds up a reconnect,
// and the second only a notice.
const dropWait, noticeWait = 400 * time.Millisecond, 1500 * time.Millisecond

// Board is where one launch posts its status. Only offline and obscure wait for the reader.
//
// A launch that nobody follows has a nil Board, on which posting does nothing.
type Board struct {
	changed, wrote chan struct{}
	screen         *screenReader

	mu       sync.Mutex // guards the rest
	status   Status
	steps    []*string // the last is the one in hand
	asking   int
	obscured bool
	// handled goes with the next Status. It is nil unless a post waits for that.
	handled chan struct{}
}

// NewBoard returns the Board of a launch that has just begun. It learns from the
// console when the command starts, when the link drops and when a notice shows.
func NewBoard(c *console.Console) *Board {
	b := &Board{
		changed: make(chan struct{}, 1), wrote: make(chan struct{}, 1),
		status: Status{Since: time.Now(), Output: Output{Activity: agents.Unknown}},
	}
	c.Subscribe(console.Subscriber{Started: b.running, Lost: b.offline, Obscured: b.obscure})
	return b
}

// NewAgentBoard is NewBoard for an agent, whose activity is read by rules from the console's screen.
func NewAgentBoard(c *console.Console, rules []agents.Rule) *Board {
	b := NewBoard(c)
	b.screen = newScreenReader(rules, c, func() { nudge(b.wrote) })
	return b
}

// Changed delivers a value after a change to anything but the Output.
func (b *Board) Changed() <-chan struct{} { return b.changed }

// Wrote delivers a value after the command has written more output.
func (b *Board) Wrote() <-chan struct{} { return b.wrote }

// Status returns the present status. Reading the screen takes some work, so
// the Output of a running command is left unknown unless withOutput is set, or it is Obscured.
// The reader must pass the result to Handled.
func (b *Board) Status(withOutput bool) Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.status
	s.Asking, s.Obscured = b.asking > 0, b.obscured
	s.handled, b.handled = b.handled, nil
	if len(b.steps) > 0 {
		s.Step = *b.steps[len(b.steps)-1]
	}
	if s.Phase == Running && (withOutput || s.Obscured) {
		s.Output = b.screen.read()
	}
	return s
}

func (b *Board) post(change func()) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	nudge(b.changed)
}

func nudge(reader chan struct{}) {
	select {
	case reader <- struct{}{}:
	default: // it has yet to take the last one
	}
}

// Step posts a step that may be slow, until done is called. Steps may nest.
func (b *Board) Step(what string) (done func()) {
	step := &what
	b.post(func() { b.steps = append(b.steps, step) })
	return func() {
		b.post(func() { b.steps = slices.DeleteFunc(b.steps, func(s *string) bool { return s == step }) })
	}
}

// Ask posts a question to the user, until answered is called.
func (b *Board) Ask() (answered func()) {
	b.post(func() { b.asking++ })
	return func() { b.post(func() { b.asking-- }) }
}

// running posts that the command has started, or is back. It comes before its output.
func (b *Board) running() {
	b.post(func() {
		b.screen.awaitOutput()
		b.status = Status{Phase: Running, Since: time.Now(), Output: Output{Activity: agents.Unknown}}
	})
}

// offline posts that the link has dropped, unless that is known. It comes before
// anything is drawn over the command's screen, and gives the reader a moment to act
// while that screen still shows.
func (b *Board) offline() {
	b.postAndWait(dropWait, func() bool {
		if b.status.Phase == Offline {
			return false
		}
		b.status.Phase, b.status.Since, b.status.Output = Offline, time.Now(), b.screen.read()
		return true
	})
}

// obscure posts whether a notice hides a part of the command's screen. Like offline, it
// gives the reader a moment before the first notice is drawn.
func (b *Board) obscure(obscured bool) {
	b.postAndWait(noticeWait, func() bool {
		begins := obscured && !b.obscured
		b.obscured = obscured
		return begins
	})
}

// postAndWait is post, but if change returns true, it waits briefly for the reader to
// act. It never waits in a launch with no agent, whose screen tells the reader nothing.
func (b *Board) postAndWait(limit time.Duration, change func() (wait bool)) {
	var handled chan struct{}
	b.post(func() {
		if change() && b.screen != nil {
			b.handled = cmp.Or(b.handled, make(chan struct{}))
			handled = b.handled
		}
	})
	if handled == nil {
		return
	}
	select {
	case <-handled:
	case <-time.After(limit):
	}
}

// Handled says that the reader has acted on s.
func (b *Board) Handled(s Status) {
	if s.handled != nil {
		close(s.handled)
	}
}

// InputDropped posts that something typed has not reached the command.
func (b *Board) InputDropped() { b.post(func() { b.status.InputDropped = true }) }
