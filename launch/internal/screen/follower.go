package screen

import (
	"bytes"
	"sync"
	"time"
)

const (
	// minPause is how long output waits for the model. After a batch the model
	// pauses restFactor times as long as that took, which bounds its share of a core.
	// maxPause keeps the answer to a query from waiting for long after that.
	minPause   = 10 * time.Millisecond
	maxPause   = 500 * time.Millisecond
	restFactor = 16

	// maxPending is how much output may wait. In a flood of plain lines, only the last
	// floodTail of that is drawn: far more than any screen shows, and 2,000 lines of 250 characters.
	// A Screen with no scrollback does with half of it.
	maxPending = 1 << 20
	floodTail  = 512 << 10
)

// Follower keeps a Screen up to date in the background, so that whoever writes
// the output does not wait for the model. It does nothing while there is no output.
type Follower struct {
	// OnChange, if it is set before the first Write, is called with the Screen soon after any output.
	OnChange func(*Screen)

	// feeding guards screen and spare, and comes before mu.
	feeding sync.Mutex
	screen  *Screen
	spare   []byte

	mu      sync.Mutex // guards the rest
	pending []byte
	armed   bool
	pause   time.Duration
}

// Follow returns a Follower of s, which from now on may only be used through With.
func Follow(s *Screen) *Follower { return &Follower{screen: s, pause: minPause} }

// Write queues output for the Screen. It never fails.
func (f *Follower) Write(output []byte) (int, error) {
	f.mu.Lock()
	f.pending = append(f.pending, output...)
	flood := len(f.pending) > maxPending
	if !f.armed {
		f.armed = true
		time.AfterFunc(f.pause, f.wake)
	}
	f.mu.Unlock()
	if flood {
		f.catchUp()
	}
	return len(output), nil
}

// catchUp takes all but the tail of what is pending. It skims only the lines that
// the tail is sure to scroll away, since a program may never draw the rest again.
func (f *Follower) catchUp() {
	f.feeding.Lock()
	defer f.feeding.Unlock()
	tail := floodTail
	if f.screen.grid.history.limit == 0 {
		tail /= 2
	}
	f.mu.Lock()
	batch := f.pending
	head := max(len(batch)-tail, 0)
	f.pending = f.spare[:0]
	f.pending = append(f.pending, batch[head:]...)
	f.mu.Unlock()
	f.spare = batch
	drawn := head
	if bytes.Count(batch[head:], []byte("\n")) > f.screen.grid.Rows {
		drawn = min(plainFrom(batch), head)
	}
	f.guarded(f.screen.Feed, batch[:drawn])
	f.guarded(f.screen.skim, batch[drawn:head])
}

// plainFrom returns where the end of output begins that has no sequence but those
// that set a style or erase in a line.
func plainFrom(output []byte) (from int) {
	for at := 0; ; {
		next := bytes.IndexByte(output[at:], '\x1b')
		if next < 0 {
			return from
		}
		at += next + 1
		rest, isCSI := bytes.CutPrefix(output[at:], []byte("["))
		for len(rest) > 0 && '0' <= rest[0] && rest[0] <= ';' {
			rest = rest[1:]
		}
		if len(rest) > 0 && (!isCSI || rest[0] != 'm' && rest[0] != 'K') {
			from = at
		}
	}
}

func (f *Follower) wake() {
	f.mu.Lock()
	f.armed = false
	f.mu.Unlock()
	began := time.Now()
	var took time.Duration
	f.With(func(s *Screen) {
		if took = time.Since(began); f.OnChange != nil {
			f.OnChange(s)
		}
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pause = min(max(minPause, restFactor*took), maxPause)
}

// With calls use with the Screen, once that has taken all the output so far.
func (f *Follower) With(use func(*Screen)) {
	f.feeding.Lock()
	defer f.feeding.Unlock()
	f.mu.Lock()
	batch := f.pending
	f.pending = f.spare[:0]
	f.mu.Unlock()
	f.spare = batch
	f.guarded(f.screen.Feed, batch)
	use(f.screen)
}

// guarded calls feed. A fault in the model costs its picture, and never the session.
func (f *Follower) guarded(feed func([]byte), output []byte) {
	_, before := f.screen.scanner.Unfinished()
	defer func() {
		if recover() == nil {
			return
		}
		s := f.screen
		s.Clear()
		s.skimming = false
		// The offsets must stay true, so the scanner alone takes the rest.
		_, reached := s.scanner.Unfinished()
		handler := s.scanner.Handler
		s.scanner.Handler = nil
		s.scanner.Scan(output[reached-before:])
		s.scanner.Handler = handler
	}()
	feed(output)
}
