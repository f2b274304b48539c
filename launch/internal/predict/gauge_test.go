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
		samples []int // in milliseconds, as is want
		want    int
		settled bool
	}{
		"fast":                        {[]int{1}, 0, true},
		"at the limit":                {slices.Repeat([]int{30}, 16), 0, true},
		"a slow login on a fast link": {[]int{400, 400, 2}, 0, true},
		"one long stall":              {[]int{1, 5000}, 0, false},
		"two":                         {[]int{1, 5000, 900}, 0, false},
		"a busy machine":              {[]int{1, 900, 45, 300, 120, 80}, 0, false},
		"slow":                        {[]int{230, 200, 210}, 200, true},
		"a little slow, not yet sure": {slices.Repeat([]int{40}, 7), 0, false},
		"a little slow":               {slices.Repeat([]int{31}, 10), 31, true},
		"has become slow":             {[]int{1, 1, 100, 100, 100}, 100, true},
		"has become fast":             {[]int{200, 200, 200, 5}, 0, true},
		"may be getting slower":       {[]int{100, 100, 100, 400}, 100, false},
		"has become slower":           {[]int{100, 400, 400, 400, 400}, 400, true},
	} {
		var samples []time.Duration
		for _, sample := range tc.samples {
			samples = append(samples, time.Duration(sample)*time.Millisecond)
		}
		if got, settled := judgeLink(samples); got != time.Duration(tc.want)*time.Millisecond || settled != tc.settled {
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
