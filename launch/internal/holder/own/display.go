package own

import (
	"sync"

	"aid/launch/internal/console"
	"aid/launch/internal/holder/own/wire"
)

// maxNoise bounds what an attach may print before its header.
const maxNoise = 64 << 10

// display joins the output of one attach after another into the session's own, and shows that.
type display struct {
	out *console.Resumable

	mu sync.Mutex // guards offset, and each stream's fields
	// offset is how much of the session's output has arrived, or wire.NoOffset.
	offset int64
}

func newDisplay(c *console.Console) *display {
	return &display{out: c.Resumable(), offset: wire.NoOffset}
}

func (d *display) received() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.offset
}

// stream is the output of one attach: a header, perhaps a picture, and then the session's own bytes.
type stream struct {
	display *display
	// asked is the offset from which the output is wanted.
	asked int64
	// resume is given the header's count of the input. It is nil after that.
	resume func(wire.Input)
	// opening collects the header and the picture. Once they are whole, live is set.
	opening      []byte
	live, closed bool
}

// open returns the stream for a new attach.
func (d *display) open(resume func(wire.Input)) *stream {
	return &stream{display: d, asked: d.received(), resume: resume}
}

func (s *stream) Write(p []byte) (int, error) {
	d := s.display
	d.mu.Lock()
	defer d.mu.Unlock()
	output := p
	if s.closed {
		return len(p), nil
	}
	if !s.live {
		s.opening = append(s.opening, p...)
		header, rest, ok, err := wire.CutHeader(s.opening)
		if !ok && len(s.opening) > maxNoise {
			s.opening = s.opening[len(s.opening)-maxNoise/2:]
		}
		if ok && s.resume != nil {
			s.resume(header.Input)
			s.resume = nil
		}
		if !ok || len(rest) < header.Picture {
			return len(p), err
		}
		if err := d.out.Begin(header.Offset != s.asked && s.asked != wire.NoOffset); err != nil {
			return 0, err
		}
		// The picture is shown like the rest, but is no part of the session's output.
		d.offset = header.Offset - int64(header.Picture)
		output, s.opening, s.live = rest, nil, true
	}
	d.offset += int64(len(output))
	_, err := d.out.Write(output)
	return len(p), err
}

// close drops any later output. It returns what the attach printed if it never began.
func (s *stream) close() []byte {
	s.display.mu.Lock()
	defer s.display.mu.Unlock()
	s.closed = true
	return s.opening
}
