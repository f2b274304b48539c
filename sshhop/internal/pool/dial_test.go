package pool

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/internal/transport"
)

var noLogin = Options{NoLogin: true}

func TestLaunchesDialOneAtATime(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		took := timed(func() { h.openMany(3 * sessionsPerLink) })
		want(t, "dials", h.dials.Load(), 3)
		want(t, "time for three dials in turn and a session", took, 10*roundTrip)
	})
}

func TestWaitersShareOnlyANetworkFailure(t *testing.T) {
	for stage, dials := range map[transport.Stage]int64{transport.StageNetwork: 1, transport.StageLogin: 5} {
		withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
			failure := transport.Fail(stage, "failed")
			var launches sync.WaitGroup
			for range 5 {
				launches.Go(func() {
					_, err := h.Open(t.Context(), Request{}, func(context.Context, func()) (transport.Conn, error) {
						h.dials.Add(1)
						time.Sleep(time.Second)
						return nil, failure
					})
					want(t, "failed as the dial did", errors.Is(err, failure), true)
				})
			}
			launches.Wait()
			want(t, fmt.Sprint("dials that fail at ", stage), h.dials.Load(), dials)
		})
	}
}

func TestDialTurnPassesOn(t *testing.T) {
	for name, asks := range map[string]bool{"at a question": true, "when its launch is cancelled": false} {
		withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go h.Open(ctx, Request{}, func(ctx context.Context, asking func()) (transport.Conn, error) { //nolint:errcheck // cancelled
				if time.Sleep(time.Second); asks {
					asking()
				} else {
					cancel()
				}
				<-ctx.Done()
				return nil, transport.Fail(transport.StageNetwork, "cancelled")
			})
			synctest.Wait()
			want(t, name, timed(func() { h.open(Request{}) }), time.Second+4*roundTrip)
		})
	}
}

func TestCloseDuringADial(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		time.AfterFunc(roundTrip, h.Close)
		_, err := h.Open(t.Context(), Request{}, h.dial)
		want(t, "error", err, transport.ErrLost)
		want(t, "closed", h.conn(0).closed(), true)
	})
}

func TestEagerDialOvertakesAStuckOne(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		var tries atomic.Int64
		dial := func(ctx context.Context, asking func()) (transport.Conn, error) {
			if tries.Add(1) == 1 {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return h.dial(ctx, asking)
		}
		want(t, "time", timed(func() { h.openWith(Request{Eager: true}, dial) }), redialEvery+4*roundTrip)
	})
}

func TestEagerDialWaitsForAnAnswer(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		h.openWith(Request{Eager: true}, func(ctx context.Context, asking func()) (transport.Conn, error) {
			asking()
			time.Sleep(time.Minute)
			return h.dial(ctx, asking)
		})
		want(t, "dials", h.dials.Load(), 1)
	})
}

func TestMaxSessionsIsLearnt(t *testing.T) {
	for limit, dials := range map[int]int64{1: 6, 2: 3, 3: 2, 10: 1} {
		withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
			h.maxSessions = limit
			h.openMany(6)
			want(t, fmt.Sprint("dials with MaxSessions ", limit), h.dials.Load(), dials)
		})
	}
}

func TestOneSessionServesTheProbeAndThenTheLaunch(t *testing.T) {
	withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
		h.maxSessions, h.loginTime = 1, time.Second
		want(t, "PATH", h.open(Request{}).Login.Path, "/login")
		want(t, "dials", h.dials.Load(), 1)
	})
}

func TestServerThatAllowsNoSession(t *testing.T) {
	withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
		h.maxSessions = 0
		_, err := h.Open(t.Context(), Request{}, h.dial)
		want(t, "error", fmt.Sprint(err), "the server allows no session")
		want(t, "dials", h.dials.Load(), 1)
	})
}

func TestNoSessionIsAllowedToManyLaunches(t *testing.T) {
	withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
		h.maxSessions = 0
		var launches sync.WaitGroup
		for range 5 {
			launches.Go(func() {
				_, err := h.Open(t.Context(), Request{}, h.dial)
				want(t, "error", fmt.Sprint(err), "the server allows no session")
			})
		}
		launches.Wait()
	})
}

func TestRefusalWhileAnotherSessionOpens(t *testing.T) {
	err := New(Options{}).learnLimit(&link{limit: 1, used: 2})
	want(t, "error", err, errAgain)
}

func TestControlSessions(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		_, err := h.Open(t.Context(), Request{Control: true}, h.dial)
		want(t, "error with no connection", err, transport.ErrLost)

		link := h.openMany(sessionsPerLink)[0].Link
		h.Retire()
		first := h.open(Request{Control: true})
		want(t, "link, which is full and retired", first.Link, link)

		time.AfterFunc(controlPatience/2, func() { first.Close() })
		want(t, "link once the first control session is over", h.open(Request{Control: true}).Link, link)
		h.open(Request{Control: true})
		want(t, "dials once waiting has not helped", h.dials.Load(), 2)
	})
}
