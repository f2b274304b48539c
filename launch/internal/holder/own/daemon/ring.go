package daemon

import (
	"errors"
	"io"
	"sync"
	"time"
)

// errDetached ends a reader that was closed, or whose place in the output is no longer kept.
var errDetached = errors.New("detached")

// ring is the latest output of a command, by its offset in all the output. It has
// one writer, and one reader at a time.
type ring struct {
	mu      sync.Mutex
	changed sync.Cond
	buf     []byte
	end     int64 // the offset of the next byte
	closed  bool  // no more will come
	reader  *reader
	// delivered is how far any reader has got.
	delivered int64
}

// reader is an attached terminal's place in the output. ring.mu guards it.
type reader struct {
	ring   *ring
	offset int64
	// stalled means that the writer has stopped waiting for it.
	stalled bool
}

func newRing(size int) *ring {
	r := &ring{buf: make([]byte, size)}
	r.changed.L = &r.mu
	return r
}

// write adds output. It first waits for a reader that lags, as a terminal makes
// a program wait, but not for one that has stopped reading.
func (r *ring) write(p []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.reader != nil && !r.reader.stalled && r.end-r.reader.offset > maxLag {
		r.awaitProgress(r.reader)
	}
	for len(p) > 0 {
		n := copy(r.buf[r.index(r.end):], p)
		p, r.end = p[n:], r.end+int64(n)
	}
	r.changed.Broadcast()
}

// awaitProgress waits for any change, and marks rd as stalled if it stays where it is.
func (r *ring) awaitProgress(rd *reader) {
	at := rd.offset
	timer := time.AfterFunc(stalledAfter, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		rd.stalled = rd.offset == at
		r.changed.Broadcast()
	})
	defer timer.Stop()
	r.changed.Wait()
}

func (r *ring) index(offset int64) int { return int(offset % int64(len(r.buf))) }

func (r *ring) has(offset int64) bool {
	return max(r.end-int64(len(r.buf)), 0) <= offset && offset <= r.end
}

// close ends the output. A reader gets what is left, and then io.EOF.
func (r *ring) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.changed.Broadcast()
}

func (r *ring) length() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.end
}

// open returns a reader at offset, in place of any other, or nil if that offset is not kept.
func (r *ring) open(offset int64) *reader {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.has(offset) {
		return nil
	}
	r.reader = &reader{ring: r, offset: offset}
	r.changed.Broadcast()
	return r.reader
}

func (r *ring) attached() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reader != nil
}

// withdraw takes a query out of the output, unless a terminal has had it or is
// about to. It reports whether it did, and so whether the query is the holder's
// to answer. NUL bytes take its place: terminals ignore them, and offsets stay true.
func (r *ring) withdraw(start, end int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reader != nil || start < r.delivered || !r.has(start) {
		return false
	}
	for offset := start; offset < end; offset++ {
		r.buf[r.index(offset)] = 0
	}
	return true
}

// Read waits for output.
func (rd *reader) Read(p []byte) (int, error) {
	r := rd.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.reader == rd && rd.offset == r.end && !r.closed {
		r.changed.Wait()
	}
	switch {
	case r.reader != rd || !r.has(rd.offset):
		return 0, errDetached
	case rd.offset == r.end:
		return 0, io.EOF
	}
	n := copy(p[:min(int64(len(p)), r.end-rd.offset)], r.buf[r.index(rd.offset):])
	rd.offset, rd.stalled = rd.offset+int64(n), false
	r.delivered = max(r.delivered, rd.offset)
	r.changed.Broadcast()
	return n, nil
}

// close lets the writer go on without rd, and calls off its Read.
func (rd *reader) close() {
	r := rd.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reader == rd {
		r.reader = nil
		r.changed.Broadcast()
	}
}
