package screen

import (
	"os"
	"sync"

	"golang.org/x/term"
)

// Mirror is a Follower of what is written to a real terminal, and of that terminal's size.
type Mirror struct {
	*Follower
	size func() Size

	mu     sync.Mutex // guards fitted
	fitted Size
}

// SizeOf returns a function that gives a terminal's present size. If it has none, a Screen takes the usual one.
func SizeOf(terminal *os.File) func() Size {
	return func() Size {
		columns, rows, _ := term.GetSize(int(terminal.Fd()))
		return Size{Columns: columns, Rows: rows}
	}
}

// NewMirror returns a Mirror with an empty screen and no scrollback.
func NewMirror(size func() Size) *Mirror {
	now := size()
	return &Mirror{Follower: Follow(New(now, 0)), size: size, fitted: now}
}

// Write takes output that the terminal has just been given. It never fails.
func (m *Mirror) Write(output []byte) (int, error) {
	m.Fit()
	return m.Follower.Write(output)
}

// Fit gives the Screen the terminal's size.
func (m *Mirror) Fit() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if size := m.size(); size != m.fitted {
		m.fitted = size
		m.With(func(s *Screen) { s.Resize(size) })
	}
}

// Fitted returns the size that the terminal had at the latest Write or Fit.
func (m *Mirror) Fitted() Size {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.fitted
}
