package forward

import (
	"sync"

	"aid/sshhop/internal/transport"
)

// Set is the running forwards of one connection, which end when it does. The
// zero value is empty and ready for use.
type Set struct {
	mu     sync.Mutex // protects the fields below
	stops  map[*func()]bool
	closed bool
}

// Add takes in a forward that end ends, and returns a function that calls end
// at most once. If the Set is closed it calls end now, and returns ErrLost.
func (s *Set) Add(end func()) (stop func(), err error) {
	end = sync.OnceFunc(end)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		end()
		return nil, transport.ErrLost
	}
	if s.stops == nil {
		s.stops = map[*func()]bool{}
	}
	s.stops[&end] = true
	return func() {
		end()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.stops, &end)
	}, nil
}

// Close ends every forward.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for end := range s.stops {
		(*end)()
	}
	s.stops = nil
}
