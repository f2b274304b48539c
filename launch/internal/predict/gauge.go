package predict

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// slowAbove is the round trip above which an echo is late enough to be worth a guess.
	slowAbove = 30 * time.Millisecond
	// A busy machine delays some answers, and a slow link all. So a link counts as slow only after
	// minSamples slow answers in a row, which would take minEvidence even at the pace of the quickest.
	minSamples, minEvidence = 3, 300 * time.Millisecond
	// The round trip is the least of the last estimateSamples.
	estimateSamples = 4
	// maxBurst bounds the samples that are taken in a row.
	maxBurst = 16
	// remeasureAfter is the age at which a key has the link measured again.
	remeasureAfter = 3 * time.Second
)

// Link gives the latest round trips to the workspace, oldest first, or none if it cannot tell.
type Link interface {
	RoundTrips(context.Context) []time.Duration
	// Measure first takes a new sample.
	Measure(context.Context) []time.Duration
}

// AssumedLink is a Link whose round trip is given, and never measured.
type AssumedLink time.Duration

// RoundTrips returns enough samples to settle the verdict.
func (l AssumedLink) RoundTrips(context.Context) []time.Duration {
	return slices.Repeat([]time.Duration{time.Duration(l)}, maxBurst)
}

// Measure is RoundTrips.
func (l AssumedLink) Measure(ctx context.Context) []time.Duration { return l.RoundTrips(ctx) }

// judgeLink returns the round trip of a slow link, and 0 for any other. settled is false while more samples may change that.
func judgeLink(samples []time.Duration) (roundTrip time.Duration, settled bool) {
	first := len(samples)
	for first > 0 && samples[first-1] > slowAbove {
		first--
	}
	slow := samples[first:]
	if len(slow) == 0 {
		return 0, true
	}
	if len(slow) < minSamples || slices.Min(slow)*time.Duration(len(slow)) < minEvidence {
		return 0, false
	}
	roundTrip = slices.Min(slow[max(len(slow)-estimateSamples, 0):])
	return roundTrip, slow[len(slow)-1] < roundTrip*3/2
}

// gauge keeps the verdict on a link current. It measures in the background, and only at a start and while the user types.
type gauge struct {
	link Link
	// report is given each result of judgeLink.
	report func(roundTrip time.Duration)

	mu sync.Mutex // guards the rest, and keeps the reports in order
	// cancel ends the burst of samples that is under way. It is nil if there is none.
	cancel context.CancelFunc
	// measured is when the last burst ended.
	measured time.Time
}

// restart judges a connection that may be a new one: at once by the samples that it has, and then by new ones.
func (g *gauge) restart(ctx context.Context) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.cancel != nil {
		g.cancel()
	}
	burst := g.begin(ctx)
	go func() {
		g.judge(burst, g.link.RoundTrips(burst))
		g.measure(burst)
	}()
}

// refresh measures again if the verdict is old.
func (g *gauge) refresh(ctx context.Context, now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.cancel == nil && now.Sub(g.measured) > remeasureAfter {
		go g.measure(g.begin(ctx))
	}
}

// begin returns the context of a new burst. The caller holds mu.
func (g *gauge) begin(ctx context.Context) (burst context.Context) {
	burst, g.cancel = context.WithCancel(ctx)
	return burst
}

// measure takes samples until the verdict is settled, and ends the burst.
func (g *gauge) measure(burst context.Context) {
	for range maxBurst {
		if g.judge(burst, g.link.Measure(burst)) {
			break
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if burst.Err() == nil {
		g.cancel()
		g.cancel, g.measured = nil, time.Now()
	}
}

// judge reports what the samples say, if anything, and returns whether more would be of no use.
func (g *gauge) judge(burst context.Context, samples []time.Duration) (done bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(samples) == 0 || burst.Err() != nil {
		return true
	}
	roundTrip, settled := judgeLink(samples)
	g.report(roundTrip)
	return settled
}
