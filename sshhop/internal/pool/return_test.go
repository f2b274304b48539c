package pool

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"aid/sshhop/internal/knock"
	"aid/sshhop/internal/transport"
)

const (
	// knockTime is what a knock takes once the network is back.
	knockTime = 2 * roundTrip
	// loginTime is what a fakeHost needs for a dial and a session.
	loginTime = 4 * roundTrip
)

// laptop is the machine and the network on this side of a fakeHost.
type laptop struct {
	*fakeHost
	// back is when the network returns, and ahead is how far the wall clock has jumped.
	back         atomic.Pointer[time.Time]
	ahead        atomic.Int64
	address      atomic.Pointer[netip.Addr]
	knocks, lost atomic.Int64 // those that got through, and the dials that did not
}

func onLaptop(t *testing.T, test func(*testing.T, *laptop)) {
	t.Helper()
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		l := &laptop{fakeHost: h}
		l.offlineFor(0)
		l.join("192.0.2.1")
		h.wallClock = func() time.Time { return time.Now().Add(time.Duration(l.ahead.Load())) }
		h.networks = func() knock.Networks { return knock.Networks{*l.address.Load()} }
		h.knocker.knock = func(ctx context.Context) bool {
			select {
			case <-time.After(l.untilBack() + knockTime):
				l.knocks.Add(1)
				return true
			case <-ctx.Done():
				return false
			}
		}
		test(t, l)
	})
}

func (l *laptop) offlineFor(d time.Duration) { l.back.Store(new(time.Now().Add(d))) }
func (l *laptop) untilBack() time.Duration   { return max(time.Until(*l.back.Load()), 0) }
func (l *laptop) join(address string)        { l.address.Store(new(netip.MustParseAddr(address))) }
func (l *laptop) suspend()                   { l.ahead.Add(int64(time.Hour)) }

// dialFailing returns a Dial that, while the network is away, fails after so long.
func (l *laptop) dialFailing(after time.Duration) Dial {
	return func(ctx context.Context, asking func()) (transport.Conn, error) {
		if l.untilBack() == 0 {
			return l.dial(ctx, asking)
		}
		l.lost.Add(1)
		select {
		case <-time.After(after):
		case <-ctx.Done():
		}
		return nil, transport.Fail(transport.StageNetwork, "unreachable")
	}
}

func (l *laptop) dialWithCode(ctx context.Context, asking func()) (transport.Conn, error) {
	asking()
	return l.dial(ctx, asking)
}

// endsAfter returns how long s lasts from now.
func endsAfter(s *Session) time.Duration { return timed(func() { _, _ = s.Wait() }) }

func atMost[T int64 | time.Duration](t *testing.T, what string, got, most T) {
	t.Helper()
	if got > most {
		t.Errorf("%s: got %v, want at most %v", what, got, most)
	}
}

func TestReturnOfTheNetworkIsNoticedAtOnce(t *testing.T) {
	for name, failAfter := range map[string]time.Duration{"refused": roundTrip, "lost": 10 * time.Second} {
		for _, outage := range []time.Duration{1600 * time.Millisecond, 4100 * time.Millisecond, 10100 * time.Millisecond, time.Hour} {
			onLaptop(t, func(t *testing.T, l *laptop) {
				what := fmt.Sprint("tries that are ", name, " for ", outage)
				l.offlineFor(outage)
				took := timed(func() { l.openWith(Request{Eager: true}, l.dialFailing(failAfter)) })
				atMost(t, what, took-outage, knockTime+loginTime)
				atMost(t, what+", failed", l.lost.Load(), 4+int64(outage/max(failAfter, LastRetryAfter)))
			})
		}
	}
}

func TestManySessionsShareAKnockAndALogin(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		l.offlineFor(4 * time.Second)
		var panes sync.WaitGroup
		for range sessionsPerLink {
			panes.Go(func() { l.openWith(Request{Eager: true}, l.dialFailing(0)) })
		}
		panes.Wait()
		want(t, "knocks", l.knocks.Load(), 1)
		want(t, "logins", l.dials.Load(), 1)
	})
}

func TestServerThatAnswersAndFailsIsNotHammered(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		const patience = 10 * time.Minute
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, err := l.Open(ctx, Request{Eager: true}, func(context.Context, func()) (transport.Conn, error) {
			l.lost.Add(1)
			return nil, transport.Fail(transport.StageNetwork, "exceeded MaxStartups")
		})
		want(t, "error", fmt.Sprint(err), "exceeded MaxStartups")
		atMost(t, "knocks", l.knocks.Load(), int64(patience/knockRest))
		atMost(t, "tries", l.lost.Load(), int64(patience/LastRetryAfter+patience/knockRest))
	})
}

func TestPlainLaunchDoesNotWaitForTheNetwork(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		l.offlineFor(time.Minute)
		var pane sync.WaitGroup
		defer pane.Wait()
		pane.Go(func() { l.openWith(Request{Eager: true}, l.dialFailing(0)) })
		time.Sleep(5 * time.Second)
		want(t, "time to fail", timed(func() {
			_, err := l.Open(t.Context(), Request{}, l.dialFailing(0))
			want(t, "unreachable", unreachable(err), true)
		}), 0)
	})
}

func TestLinkThatDoesNotReturnWithTheNetworkIsGivenUp(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		const outage = 4 * time.Second
		plain, first := l.open(Request{}), l.open(Request{Watch: true})
		time.Sleep(watchEvery / 2)
		second := l.open(Request{Watch: true})
		l.conn(0).silent.Store(true)
		l.offlineFor(outage)
		want(t, "time", endsAfter(first), outage+knockTime+returnWait)
		want(t, "time for another session", endsAfter(second), 0)
		want(t, "knocks", l.knocks.Load(), 1)
		want(t, "time to reconnect", timed(func() { l.open(Request{Verify: true, Eager: true}) }), loginTime)
		want(t, "closed under a plain command", l.conn(0).closed(), false)
		plain.Close()
	})
}

func TestCommandThatIsStartingOutlastsAnEarlyGiveUp(t *testing.T) {
	const outage = 3 * time.Second
	for name, c := range map[string]struct{ outage, startsAfter, endsAfter time.Duration }{
		"it moves once it has started":   {outage, 5 * time.Second, 5 * time.Second},
		"it does not wait for ever":      {outage, time.Minute, outage + knockTime + returnWait + startGrace},
		"the whole wait is not extended": {time.Minute, time.Minute, (watchMisses + 1) * watchEvery},
	} {
		onLaptop(t, func(t *testing.T, l *laptop) {
			s, err := l.Open(t.Context(), Request{Watch: true}, l.dial)
			if err != nil {
				t.Fatal(err)
			}
			l.conn(0).silent.Store(true)
			l.offlineFor(c.outage)
			time.AfterFunc(c.startsAfter, s.Started)
			want(t, name, endsAfter(s), c.endsAfter)
		})
	}
}

func TestSilenceOnTheSameNetworkGetsTheWholeWait(t *testing.T) {
	for address, wait := range map[string]time.Duration{
		"192.0.2.1":    (watchMisses + 1) * watchEvery,
		"198.51.100.1": 2*watchEvery + knockTime + returnWait,
	} {
		onLaptop(t, func(t *testing.T, l *laptop) {
			s := l.open(Request{Watch: true})
			time.Sleep(watchEvery + roundTrip + time.Millisecond)
			l.conn(0).silent.Store(true)
			l.join(address)
			want(t, "time with the address "+address, endsAfter(s)+roundTrip+time.Millisecond, wait)
		})
	}
}

func TestLinkThatTookHelpGetsTheWholeWait(t *testing.T) {
	for _, how := range []string{"a code", "an approval elsewhere"} {
		onLaptop(t, func(t *testing.T, l *laptop) {
			dial := l.dialWithCode
			if how != "a code" {
				dial = func(ctx context.Context, asking func()) (transport.Conn, error) {
					time.Sleep(5 * time.Second)
					return l.dial(ctx, asking)
				}
			}
			s := l.openWith(Request{Watch: true}, dial)
			l.conn(0).silent.Store(true)
			l.offlineFor(4 * time.Second)
			want(t, "time after "+how, endsAfter(s), (watchMisses+1)*watchEvery)
		})
	}
}

// dialWithTouch returns a Dial that waits so long for the touch of a security key.
func (l *laptop) dialWithTouch(touches *atomic.Int64, after time.Duration) Dial {
	return func(ctx context.Context, asking func()) (transport.Conn, error) {
		if transport.ReportApproval(ctx); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		touches.Add(1)
		time.Sleep(after)
		return l.dial(ctx, asking)
	}
}

func TestReconnectingSessionsAskForOneTouch(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		var touches atomic.Int64
		var panes sync.WaitGroup
		for range 3 {
			panes.Go(func() { l.openWith(Request{Eager: true}, l.dialWithTouch(&touches, 10*time.Second)) })
		}
		panes.Wait()
		want(t, "touches", touches.Load(), 1)
		want(t, "knocks", l.knocks.Load(), 0)
	})
}

func TestLinkThatTookAQuickTouchGetsTheWholeWait(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		s := l.openWith(Request{Watch: true}, l.dialWithTouch(new(atomic.Int64), time.Second))
		l.conn(0).silent.Store(true)
		l.offlineFor(4 * time.Second)
		want(t, "time", endsAfter(s), (watchMisses+1)*watchEvery)
	})
}

func TestChangeOfAddressThatTheLinkSurvivedIsForgotten(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		s := l.open(Request{Watch: true})
		time.Sleep(time.Minute)
		l.join("198.51.100.1")
		time.Sleep(time.Minute + watchEvery/2)
		l.conn(0).silent.Store(true)
		want(t, "time", endsAfter(s), watchEvery/2+watchMisses*watchEvery)
	})
}

func TestSleepEndsAWatchedSessionOnADeadLink(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		l.open(Request{})
		s := l.open(Request{Watch: true})
		time.Sleep(watchEvery / 2)
		l.suspend()
		l.conn(0).silent.Store(true)
		want(t, "time", endsAfter(s), watchEvery/2+leastWakeWait)
		want(t, "closed under a plain command", l.conn(0).closed(), false)
	})
}

func TestSleepWaitsForTheNetworkBeforeItCostsACode(t *testing.T) {
	for _, survives := range []bool{true, false} {
		onLaptop(t, func(t *testing.T, l *laptop) {
			const outage = 3 * time.Second
			s := l.openWith(Request{Watch: true}, l.dialWithCode)
			time.Sleep(watchEvery / 2)
			l.suspend()
			l.conn(0).silent.Store(true)
			l.offlineFor(outage)
			if !survives {
				atMost(t, "time", endsAfter(s), 2*outage)
				return
			}
			time.Sleep(outage + time.Second)
			l.conn(0).silent.Store(false)
			time.Sleep(time.Minute)
			want(t, "closed", l.conn(0).closed(), false)
		})
	}
}

func TestLinkThatSurvivesASleepIsKept(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		l.open(Request{Watch: true})
		time.Sleep(watchEvery / 2)
		l.suspend()
		want(t, "first launch", timed(func() { l.open(Request{}) }), 2*roundTrip)
		want(t, "second launch", timed(func() { l.open(Request{}) }), roundTrip)

		// After that, a short silence is forgiven again.
		time.Sleep(time.Minute)
		l.conn(0).silent.Store(true)
		time.Sleep(3 * time.Second)
		l.conn(0).silent.Store(false)
		time.Sleep(time.Minute)
		want(t, "sessions", l.conn(0).sessions.Load(), 3)
		want(t, "dials", l.dials.Load(), 1)
	})
}

func TestLaunchAfterASleepDoesNotWaitForADeadLink(t *testing.T) {
	for _, awake := range []time.Duration{0, defaultAliveInterval + time.Second} {
		for code, wait := range map[bool]time.Duration{false: leastWakeWait, true: pingWait} {
			onLaptop(t, func(t *testing.T, l *laptop) {
				dial := l.dial
				if code {
					dial = l.dialWithCode
				}
				l.openWith(Request{}, dial)
				l.suspend()
				l.conn(0).silent.Store(true)
				time.Sleep(awake)
				want(t, fmt.Sprint("time, with a code: ", code), timed(func() { l.open(Request{}) }), wait+loginTime)
				want(t, "closed under a plain command", l.conn(0).closed(), false)
			})
		}
	}
}

func TestWhatCountsAsASleep(t *testing.T) {
	onLaptop(t, func(t *testing.T, l *laptop) {
		d := l.newSleepDetector(time.Second)
		for _, step := range []struct {
			what         string
			passes, jump time.Duration
			slept        bool
		}{
			{"a look on time", time.Second, 0, false},
			{"a look on a busy machine", 2 * time.Second, 0, false},
			{"a clock that is set back", time.Second, -time.Hour, false},
			{"timers that stood still", time.Second, 5 * time.Second, true},
			{"the look after that", time.Second, 0, false},
			{"timers that went on", time.Minute, 0, true},
		} {
			time.Sleep(step.passes)
			l.ahead.Add(int64(step.jump))
			want(t, step.what, d.slept(), step.slept)
		}
	})
}
