package pulse

import (
	"context"
	"slices"
	"sync"
	"time"
)

// keptSamples is how many round trips a Meter remembers.
const keptSamples = 16

// Meter records the latest round trips of one connection. Its zero value is ready for use.
type Meter struct {
	sampled Pulse

	mu     sync.Mutex // protects recent
	recent []time.Duration
}

// Add records how long the server took to answer.
func (m *Meter) Add(roundTrip time.Duration) {
	m.mu.Lock()
	m.recent = append(m.recent[max(len(m.recent)-keptSamples+1, 0):], roundTrip)
	m.mu.Unlock()
	m.sampled.Beat()
}

// Recent returns the samples, oldest first.
func (m *Meter) Recent() []time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.recent)
}

// Await is [Pulse.Await] for the next sample.
func (m *Meter) Await(ctx context.Context, lost <-chan struct{}, provoke func()) error {
	return m.sampled.Await(ctx, lost, provoke)
}
