package status

import (
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"aid/agents"
	"aid/launch/internal/screen"
)

// dropWait is the longest that Offline waits for the reader.
const dropWait = 400 * time.Millisecond

// Board is where one launch posts its status. Only Offline waits for the reader.
//
// A launch that nobody follows has a nil Board, on which posting does nothing.
type Board struct {
	changed, wrote chan struct{}
	mirror         *mirror

	mu     sync.Mutex // guards the rest
	status Status
	steps  []*string // the last is the one in hand
	asking int
	// dropHandled is nil unless the reader has yet to act on a drop.
	dropHandled chan struct{}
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
// the Output of a running command is left unknown unless withOutput is set.
func (b *Board) Status(withOutput bool) Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.status
	s.Asking = b.asking > 0
	if len(b.steps) > 0 {
		s.Step = *b.steps[len(b.steps)-1]
	}
	if s.Phase == Running && withOutput {
		s.Output = b.mirror.read()
	}
	return s
}

// StopReading says that the Output will not be asked for again, which saves following it.
func (b *Board) StopReading() {
	if b.mirror != nil {
		b.mirror.stopped.Store(true)
	}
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
	var handled chan struct{}
	b.post(func() {
		if b.status.Phase != Offline {
			handled = make(chan struct{})
			b.status.Phase, b.status.Since, b.status.Output = Offline, time.Now(), b.mirror.read()
			b.dropHandled = handled
		}
	})
	if handled == nil || b.mirror == nil {
		return
	}
	select {
	case <-handled:
	case <-time.After(dropWait):
	}
}

// Handled says that the reader has acted on s.
func (b *Board) Handled(s Status) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.dropHandled != nil && s.Phase == Offline && s.Since.Equal(b.status.Since) {
		close(b.dropHandled)
		b.dropHandled = nil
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
