package sshhop

import (
	"context"
	"time"
)

// RoundTrips returns the latest round trips of the connection that carries the latest command,
// oldest first. They are timed from end to end, through any proxy, on requests that the server
// answers by itself. It sends nothing, and returns none for this machine or a lost connection.
func (h *Hop) RoundTrips(ctx context.Context) []time.Duration { return h.conn.roundTrips(ctx, false) }

// Measure is RoundTrips, but first times one more.
func (h *Hop) Measure(ctx context.Context) []time.Duration { return h.conn.roundTrips(ctx, true) }

func (c *connector) roundTrips(ctx context.Context, measure bool) []time.Duration {
	if client := c.shared(); client != nil {
		return client.RoundTrips(ctx, c.latestLink(), measure)
	}
	return c.own.RoundTrips(ctx, c.latestLink(), measure)
}
