package status

import (
	"cmp"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"aid/agents"
	"aid/launch/internal/screen"
)

// The longest that Offline and Cover wait for the reader. The first holds up a reconnect,
// and the second only a note.
const dropWait, noteWait = 400 * time.Millisecond, 1500 * time.Millisecond

// Board is where one launch posts its status. Only Offline and Cover wait for the reader.
//
// A launch that nobody follows has a nil Board, on which posting does nothing.
type Board struct {
	changed, wrote chan struct{}
	mirror         *mirror

	mu      sync.Mutex // guards the rest
	status  Status
	steps   []*string // the last is the one in hand
	asking  int
	covered bool
	// handled goes with the next Status. It is nil unless a post waits for that.
	handled chan struct{}
}

// NewBoard returns the Board of a launch that has just begun.
func NewBoard() *Board {
	return &Board{
		changed: make(chan struct{}, 1), wrote: make(chan struct{}, 1),
		status: Status{Since: time.Now(), Output: Output{Activity: agents.Unknown}},
	}
}

// NewAgentBoard is NewBoard for an agent, whose activity is read by rules from what
// it shows on terminal.
func NewAgentBoard(rules []agents.Rule, terminal *os.File) *Board {
	b := NewBoard()
	b.mirror = newMirror(rules, screen.SizeOf(terminal))
	return b
}

// Changed delivers a value after a change to anything but the Output.
func (b *Board) Changed() <-chan struct{} { return b.changed }

// Wrote delivers a value after the command has written more output.
func (b *Board) Wrote() <-chan struct{} { return b.wrote }

// Status returns the present status. Reading the screen takes some work, so
// the Output of a running command is left unknown unless withOutput is set, or it is Covered.
// The reader must pass the result to Handled.
func (b *Board) Status(withOutput bool) Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.status
	s.Asking, s.Covered = b.asking > 0, b.covered
	s.handled, b.handled = b.handled, nil
	if len(b.steps) > 0 {
		s.Step = *b.steps[len(b.steps)-1]
	}
	if s.Phase == Running && (withOutput || s.Covered) {
		s.Output = b.mirror.read()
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

// Running posts that the command has started, or is back. It comes before its output.
func (b *Board) Running() {
	b.post(func() {
		b.mirror.awaitOutput()
		b.status = Status{Phase: Running, Since: time.Now(), Output: Output{Activity: agents.Unknown}}
	})
}

// Offline posts that the link has dropped, unless that is known. It comes before
// anything is drawn over the command's screen, and gives the reader a moment to act
// while that screen still shows.
func (b *Board) Offline() {
	b.postAndWait(dropWait, func() bool {
		if b.status.Phase == Offline {
			return false
		}
		b.status.Phase, b.status.Since, b.status.Output = Offline, time.Now(), b.mirror.read()
		return true
	})
}

// Cover posts whether a note hides a part of the command's screen. Like Offline, it
// gives the reader a moment before the first note is drawn.
func (b *Board) Cover(covered bool) {
	b.postAndWait(noteWait, func() bool {
		begins := covered && !b.covered
		b.covered = covered
		return begins
	})
}

// postAndWait is post, but if change returns true, it waits briefly for the reader to
// act. It never waits in a launch with no agent, whose screen tells the reader nothing.
func (b *Board) postAndWait(limit time.Duration, change func() (wait bool)) {
	var handled chan struct{}
	b.post(func() {
		if change() && b.mirror != nil {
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

// Tap returns the writer for a copy of the command's output, or nil if none is wanted.
func (b *Board) Tap() io.Writer {
	if b == nil || b.mirror == nil {
		return nil
	}
	return tap{b}
}

type tap struct{ board *Board }

func (t tap) Write(output []byte) (int, error) {
	t.board.mirror.write(output)
	nudge(t.board.wrote)
	return len(output), nil
}
