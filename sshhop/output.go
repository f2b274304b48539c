package sshhop

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

var errTooMuch = errors.New("too much output")

// output passes on the command's two streams, and reports when it no longer can.
// Its writers never fail, since the notes behind the output must still be read.
type output struct {
	limit  int64
	tap    io.Writer // or nil
	failed chan error

	total  atomic.Int64
	shut   atomic.Bool
	writes atomic.Int64 // begun
	active atomic.Int64 // of those, not yet done
	// writing is held for reading by each write, so that await can wait for them.
	writing sync.RWMutex
}

func (o *output) fail(err error) {
	if !o.shut.Swap(true) {
		o.failed <- err
	}
}

// progress returns how many writes have begun, and whether one is waiting for the reader.
func (o *output) progress() (writes int64, blocked bool) {
	return o.writes.Load(), o.active.Load() > 0
}

// close lets no further write begin.
func (o *output) close() { o.shut.Store(true) }

// await returns once the writes that began before close are done.
func (o *output) await() {
	o.writing.Lock()
	defer o.writing.Unlock()
}

// stream is the writer for stdout or stderr.
type stream struct {
	*output
	to io.Writer
}

func (s stream) Write(p []byte) (int, error) {
	n := len(p)
	over := s.total.Add(int64(n)) - s.limit
	if s.limit > 0 && over > 0 {
		p = p[:max(int64(n)-over, 0)]
		defer s.fail(errTooMuch)
	}
	s.writing.RLock()
	defer s.writing.RUnlock()
	if s.to != nil && len(p) > 0 && !s.shut.Load() {
		s.writes.Add(1)
		s.active.Add(1)
		defer s.active.Add(-1)
		if _, err := s.to.Write(p); err != nil {
			s.fail(err)
		}
		if s.tap != nil {
			_, _ = s.tap.Write(p) // the command does not depend on it
		}
	}
	return n, nil
}
