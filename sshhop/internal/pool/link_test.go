package pool

import (
	"testing"
	"time"

	"aid/sshhop/internal/transport"
)

func TestRetiredLinkEndsWithItsLastSession(t *testing.T) {
	for name, retire := range map[string]func(*fakeHost){
		"on request":        (*fakeHost).Retire,
		"for its host key":  func(h *fakeHost) { h.conn(0).distrusted.Store(true) },
		"for its great age": func(*fakeHost) { time.Sleep(maxLinkAge + time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
				old := h.open(Request{})
				retire(h)
				want(t, "reused", h.open(Request{}).Reused, false)
				want(t, "closed under a session", h.conn(0).closed(), false)
				old.Close()
				want(t, "closed after it", h.conn(0).closed(), true)
			})
		})
	}
}

func TestSilentLinkIsReplacedButKeepsItsCommands(t *testing.T) {
	for req, wait := range map[Request]time.Duration{{}: Patience + pingWait, {Verify: true}: pingWait} {
		withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
			h.open(Request{})
			h.conn(0).silent.Store(true)
			want(t, "time", timed(func() { h.open(req) }), wait+4*roundTrip)
			want(t, "closed", h.conn(0).closed(), false)
		})
	}
}

func TestKeptLinkThatEndsUnderAnOpenIsReplaced(t *testing.T) {
	withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
		h.open(Request{})
		time.AfterFunc(roundTrip/2, h.conn(0).end)
		want(t, "reused", h.open(Request{}).Reused, false)
		want(t, "probes, as the host may have changed", h.probes.Load(), 2)
	})
}

func TestNewLinkThatEndsIsNotDialledAgain(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		time.AfterFunc(3*roundTrip+roundTrip/2, func() { h.conn(0).end() })
		_, err := h.Open(t.Context(), Request{}, h.dial)
		want(t, "error", err, transport.ErrLost)
		want(t, "dials", h.dials.Load(), 1)
	})
}

func TestSilenceEndsSessions(t *testing.T) {
	withHost(t, Options{NoLogin: true, AliveInterval: 10 * time.Second, AliveCount: 3}, func(t *testing.T, h *fakeHost) {
		watched, plain := h.open(Request{Watch: true}), h.open(Request{})
		h.conn(0).silent.Store(true)
		start := time.Now()
		endsWithin := func(s *Session, least, most time.Duration) {
			_, err := s.Wait()
			if took := time.Since(start); err == nil || took < least || took > most {
				t.Errorf("ended with %v after %v, want a loss after %v to %v", err, took, least, most)
			}
		}
		endsWithin(watched, 7*time.Second, 9*time.Second)
		endsWithin(plain, 30*time.Second, 40*time.Second)
	})
}

func TestShortSilencesAreForgiven(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		h.open(Request{Watch: true})
		for range 20 {
			h.conn(0).silent.Store(true)
			time.Sleep(5 * time.Second)
			h.conn(0).silent.Store(false)
			time.Sleep(2 * time.Second)
		}
		want(t, "sessions", h.conn(0).sessions.Load(), 1)
	})
}

var remotePort = transport.Forward{Remote: true, Listen: transport.Endpoint{Host: "127.0.0.1", Port: 3000}}

func TestForwardHoldsARetiredLink(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		s := h.open(Request{})
		f, err := h.Forward(t.Context(), s.Link, remotePort)
		if err != nil {
			t.Fatal(err)
		}
		s.Close()
		want(t, "current", f.Current(), true)
		h.Retire()
		want(t, "current once retired", f.Current(), false)
		want(t, "closed under a forward", h.conn(0).closed(), false)
		f.Close()
		want(t, "forwards", h.conn(0).forwards.Load(), 0)
		want(t, "closed after it", h.conn(0).closed(), true)
		want(t, "lost", isClosed(f.Lost()), true)
	})
}

func TestRemoteAddressHasOneOwner(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		link := h.open(Request{}).Link
		first, _ := h.Forward(t.Context(), link, remotePort)
		_, err := h.Forward(t.Context(), link, remotePort)
		want(t, "refused", err != nil, true)
		first.Close()
		_, err = h.Forward(t.Context(), link, remotePort)
		want(t, "error once it is free", err, nil)
	})
}

func TestForwardOnADeadLink(t *testing.T) {
	withHost(t, noLogin, func(t *testing.T, h *fakeHost) {
		s := h.open(Request{})
		s.Close()
		h.conn(0).silent.Store(true)
		for _, wait := range []time.Duration{Patience + pingWait, 0} {
			want(t, "time", timed(func() {
				_, err := h.Forward(t.Context(), s.Link, remotePort)
				want(t, "error", err, transport.ErrLost)
			}), wait)
			want(t, "closed", h.conn(0).closed(), true)
		}
	})
}
