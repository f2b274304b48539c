package pool

import (
	"context"
	"slices"
	"time"

	"aid/sshhop/internal/transport"
)

// RoundTrips returns a connection's latest round trips, oldest first. With measure, it
// first waits for a new one. It returns none if that fails, or if no network is involved.
func (p *Pool) RoundTrips(ctx context.Context, id LinkID, measure bool) []time.Duration {
	var conn transport.Conn
	p.mu.Lock()
	if i := slices.IndexFunc(p.links, func(l *link) bool { return l.id == id }); i >= 0 {
		conn = p.links[i].conn
	}
	p.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, measureWait)
	defer cancel()
	timed, ok := conn.(transport.Timed)
	if !ok || measure && timed.Measure(ctx) != nil {
		return nil
	}
	return timed.RoundTrips()
}
