package console

import (
	"sync"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// scan is the one parse of the output. The model does it if there is one, and otherwise a bare scanner.
type scan struct {
	// model is nil until a subscriber asks for the screen.
	model *model

	mu   sync.Mutex // guards the rest
	bare terminal.Scanner
	// midLine means that the output which bare has taken does not end with a line feed.
	midLine bool
}

func (s *scan) feed(output []byte) {
	if s.model != nil {
		s.model.fit()
		_, _ = s.model.Write(output) // it never fails
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bare.Scan(output); len(output) > 0 {
		s.midLine = output[len(output)-1] != '\n'
	}
}

// leave returns the bytes that undo the modes and reports of a command that was cut off, and put the cursor
// on a new line. Only the model knows of rows below the cursor, such as the rest of an agent's box.
func (s *scan) leave() (out []byte) {
	if s.model != nil {
		s.model.With(func(model *screen.Screen) { out = model.Leave(false) })
		return out
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.bare.ClearStatus()
	if out = append(s.bare.Reset(), status...); s.midLine {
		out, s.midLine = append(out, "\r\n"...), false
	}
	return out
}

// withScanner calls use with the scanner, once that has taken all the output so far.
func (s *scan) withScanner(use func(*terminal.Scanner)) {
	if s.model != nil {
		s.model.With(func(model *screen.Screen) { use(model.Scanner()) })
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	use(&s.bare)
}

// model follows a terminal's screen in the background, and its size. It has no scrollback.
type model struct {
	*screen.Follower
	size func() screen.Size
	// copied is guarded by the Follower, as its screen is.
	copied copied

	mu     sync.Mutex // guards fitted
	fitted screen.Size
}

// newModel returns an empty model. If size is nil, it has the usual size.
func newModel(size func() screen.Size) *model {
	if size == nil {
		size = func() screen.Size { return screen.Size{} }
	}
	m := &model{size: size, fitted: size(), copied: copied{}}
	s := screen.New(m.fitted, 0)
	s.OnCopy = m.copied.add
	m.Follower = screen.Follow(s)
	return m
}

// fit gives the model the terminal's present size.
func (m *model) fit() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if size := m.size(); size != m.fitted {
		m.fitted = size
		m.With(func(s *screen.Screen) { s.Resize(size) })
	}
}
