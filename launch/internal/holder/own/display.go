package own

import (
	"io"
	"slices"
	"sync"

	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

const (
	// maxHeld bounds the unfinished sequence that is held back. A longer one, such as
	// an image, is passed on as it comes.
	maxHeld = 64 << 10
	// maxNoise bounds what an attach may print before its header.
	maxNoise = 64 << 10
)

// display is the user's terminal as a session's output leaves it, from one attach
// to the next.
//
// It passes on only whole sequences and characters, so that a drop finds the
// terminal in a state in which a notice can be shown. It also keeps a model of
// the screen, from which it restores what the notice has covered.
type display struct {
	out  io.Writer
	size func() screen.Size

	mu sync.Mutex // guards the rest, and each stream's fields
	// offset is how much of the session's output has arrived, or wire.NoOffset.
	offset int64
	// scanner finds the sequence that the output so far ends in, which is held.
	scanner terminal.Scanner
	held    []byte
	model   *screen.Mirror
	// hide takes the notice away. It is nil if there is none.
	hide []byte
}

func newDisplay(out io.Writer, size func() screen.Size) *display {
	d := &display{out: out, size: size, offset: wire.NoOffset}
	d.startOver()
	return d
}

func (d *display) startOver() {
	d.scanner, d.held, d.model = terminal.Scanner{}, nil, screen.NewMirror(d.size)
}

func (d *display) received() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.offset
}

// show writes output to the terminal, less an unfinished end.
func (d *display) show(output []byte) error {
	d.scanner.Scan(output)
	if len(d.held) > 0 {
		output = append(d.held, output...)
	}
	whole := len(output)
	if start, end := d.scanner.Unfinished(); end-start <= maxHeld {
		whole = max(whole-int(end-start), 0) // its Esc may have passed as part of a long string
	}
	d.held = slices.Clip(slices.Clone(output[whole:]))
	if whole == 0 {
		return nil
	}
	_, err := d.out.Write(output[:whole])
	_, _ = d.model.Write(output[:whole]) // it never fails
	return err
}

// notify shows a line over the cursor's row, until the next attach has begun.
func (d *display) notify(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if start, end := d.scanner.Unfinished(); d.hide != nil || end-start > maxHeld {
		return // the terminal would take it for a part of the open string
	}
	d.model.Fit()
	d.model.With(func(model *screen.Screen) {
		var show []byte
		show, d.hide = model.Overlay(text)
		_, _ = d.out.Write(show) // a terminal that has gone shows at the next output
	})
}

// takeNotice returns the bytes that take the notice away, if there is one.
func (d *display) takeNotice() (hide []byte) {
	hide, d.hide = d.hide, nil
	if size := d.size(); hide != nil && size.Columns != d.model.Fitted().Columns {
		d.model.With(func(model *screen.Screen) { hide = model.Uncover(size) })
	}
	return hide
}

// close hands the terminal back. If it is not one, it gets only the output.
func (d *display) close(commandEnded, isTerminal bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.takeNotice()
	if commandEnded {
		last = append(last, d.held...)
		_, _ = d.model.Write(d.held)
	}
	if isTerminal && d.offset != wire.NoOffset {
		d.model.With(func(model *screen.Screen) { last = append(last, model.Leave(commandEnded)...) })
	}
	_, _ = d.out.Write(last) // the terminal may be gone
}

// stream is the output of one attach: a header, perhaps a picture, and then the session's own bytes.
type stream struct {
	display *display
	// asked is the offset from which the output is wanted.
	asked   int64
	started func()
	// opening collects the header and the picture. Once they are whole, live is set.
	opening      []byte
	live, closed bool
}

// open returns the stream for a new attach. started is called when that begins to show.
func (d *display) open(started func()) *stream {
	return &stream{display: d, asked: d.received(), started: started}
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
		if !ok || len(rest) < header.Picture {
			return len(p), err
		}
		if err := s.begin(header, rest[:header.Picture]); err != nil {
			return 0, err
		}
		output, s.opening, s.live = rest[header.Picture:], nil, true
	}
	d.offset += int64(len(output))
	return len(p), d.show(output)
}

// begin takes the notice away. Unless the output goes on where it stopped, it
// also hands the terminal back, and treats it as a new one.
func (s *stream) begin(header wire.Header, picture []byte) error {
	d := s.display
	s.started()
	tidy := d.takeNotice()
	if header.Offset != s.asked && s.asked != wire.NoOffset {
		d.model.With(func(model *screen.Screen) { tidy = append(tidy, model.Leave(false)...) })
		d.startOver()
	}
	d.offset = header.Offset
	if _, err := d.out.Write(tidy); err != nil {
		return err
	}
	return d.show(picture)
}

// close drops any later output. It returns what the attach printed if it never began.
func (s *stream) close() []byte {
	s.display.mu.Lock()
	defer s.display.mu.Unlock()
	s.closed = true
	return s.opening
}
