package predict

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestJudgeLink(t *testing.T) {
	for name, tc := range map[string]struct {
		samples []time.Duration // in milliseconds, as is want
		want    time.Duration
		settled bool
	}{
		"fast":                        {[]time.Duration{1}, 0, true},
		"at the limit":                {slices.Repeat([]time.Duration{30}, 16), 0, true},
		"a slow login on a fast link": {[]time.Duration{400, 400, 2}, 0, true},
		"one long stall":              {[]time.Duration{1, 5000}, 0, false},
		"two":                         {[]time.Duration{1, 5000, 900}, 0, false},
		"a busy machine":              {[]time.Duration{1, 900, 45, 300, 120, 80}, 0, false},
		"slow":                        {[]time.Duration{230, 200, 210}, 200, true},
		"a little slow, not yet sure": {slices.Repeat([]time.Duration{40}, 7), 0, false},
		"a little slow":               {slices.Repeat([]time.Duration{31}, 10), 31, true},
		"has become slow":             {[]time.Duration{1, 1, 100, 100, 100}, 100, true},
		"has become fast":             {[]time.Duration{200, 200, 200, 5}, 0, true},
		"may be getting slower":       {[]time.Duration{100, 100, 100, 400}, 100, false},
		"has become slower":           {[]time.Duration{100, 400, 400, 400, 400}, 400, true},
	} {
		for i := range tc.samples {
			tc.samples[i] *= time.Millisecond
		}
		if got, settled := judgeLink(tc.samples); got != tc.want*time.Millisecond || settled != tc.settled {
			t.Errorf("%s: got %v and %t", name, got, settled)
		}
	}
}

// delayedLink answers after its delay.
type delayedLink struct {
	mu      sync.Mutex
	delay   time.Duration
	samples []time.Duration
}

func (l *delayedLink) RoundTrips(context.Context) []time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.samples)
}

func (l *delayedLink) Measure(ctx context.Context) []time.Duration {
	l.mu.Lock()
	delay := l.delay
	l.samples = append(l.samples, delay)
	l.mu.Unlock()
	time.Sleep(delay)
	return l.RoundTrips(ctx)
}

func TestGaugeFollowsTheLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const fast, slow = time.Millisecond, 200 * time.Millisecond
		link, verdict := &delayedLink{delay: fast, samples: []time.Duration{slow, slow, slow}}, time.Duration(0)
		g := &gauge{link: link, report: func(roundTrip time.Duration) { verdict = roundTrip }}
		after := func(what string, wait, want time.Duration, samples int) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			g.mu.Lock()
			defer g.mu.Unlock()
			if taken := len(link.RoundTrips(t.Context())); verdict != want || taken != samples {
				t.Fatalf("%s: %v after %d samples, want %v after %d", what, verdict, taken, want, samples)
			}
		}
		g.restart(t.Context())
		after("by the connection's own samples", 0, slow, 4)
		after("by a new one", time.Second, 0, 4)

		link.delay = slow
		g.refresh(t.Context(), time.Now())
		after("a key soon after, and then none", time.Hour, 0, 4)
		g.refresh(t.Context(), time.Now())
		g.refresh(t.Context(), time.Now())
		after("keys much later", time.Second, slow, 7)
	})
}
