package pool

import (
	"sync/atomic"
	"testing"
	"time"
)

var warm = Options{WarmFor: 10 * time.Minute}

func TestSpareMakesALaunchInstant(t *testing.T) {
	for _, pty := range []bool{false, true} {
		withHost(t, warm, func(t *testing.T, h *fakeHost) {
			h.open(Request{Pty: pty}).Close()
			for _, pause := range []time.Duration{time.Second, 5 * time.Minute} {
				time.Sleep(pause)
				want(t, "time with a spare", timed(func() { h.open(Request{Pty: pty}).Close() }), 0)
			}
			time.Sleep(time.Second)
			want(t, "time for the other kind", timed(func() { h.open(Request{Pty: !pty}) }), roundTrip)
		})
	}
}

func TestSparesAreBounded(t *testing.T) {
	withHost(t, warm, func(t *testing.T, h *fakeHost) {
		for _, s := range h.openMany(2 * sessionsPerLink) {
			s.Close()
		}
		time.Sleep(2*tidyEvery + time.Second)
		want(t, "spares after a burst", h.conn(0).sessions.Load(), MaxSpares)
		want(t, "its extra connection is closed", h.conn(1).closed(), true)
		time.Sleep(warm.WarmFor + tidyEvery)
		want(t, "spares once launches have stopped", h.conn(0).sessions.Load(), 0)
	})
}

func TestSparesNeverDial(t *testing.T) {
	withHost(t, warm, func(t *testing.T, h *fakeHost) {
		h.open(Request{}).Close()
		time.Sleep(time.Second)
		h.conn(0).end()
		time.Sleep(warm.WarmFor)
		empty, _ := h.Empty()
		want(t, "empty", empty, true)
		want(t, "dials", h.dials.Load(), 1)
	})
}

func TestSparesDoNotHoldARetiredLink(t *testing.T) {
	withHost(t, warm, func(t *testing.T, h *fakeHost) {
		h.open(Request{}).Close()
		time.Sleep(time.Second)
		h.Retire()
		want(t, "closed", h.conn(0).closed(), true)
	})
}

func TestLaunchesShareAProbe(t *testing.T) {
	withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
		for _, s := range h.openMany(5) {
			want(t, "PATH", s.Login.Path, "/login")
		}
		want(t, "probes", h.probes.Load(), 1)
		h.open(Request{FreshLogin: true})
		want(t, "probes after FreshLogin", h.probes.Load(), 2)
		time.Sleep(maxLoginAge + time.Second)
		h.open(Request{Control: true})
		want(t, "probes after a control session", h.probes.Load(), 2)
		h.open(Request{})
		want(t, "probes once the login is old", h.probes.Load(), 3)
	})
}

func TestStartUpFilesRunOnlyForALaunch(t *testing.T) {
	withHost(t, warm, func(t *testing.T, h *fakeHost) {
		h.open(Request{}).Close()
		time.Sleep(time.Second)
		opened := h.opened.Load()
		time.Sleep(5 * time.Minute)
		want(t, "sessions opened while idle", h.opened.Load(), opened)

		s := h.open(Request{})
		want(t, "stamp for the launch to check", s.Login.Files.Stamp, "/tmp/stamp")
		s.Close()
		time.Sleep(5 * time.Minute)
		want(t, "probes after two launches", h.probes.Load(), 2)

		// A launch that finds an edit asks again, and that takes the refresh's place.
		h.open(Request{}).Close()
		h.open(Request{FreshLogin: true}).Close()
		time.Sleep(5 * time.Minute)
		want(t, "probes after three launches", h.probes.Load(), 3)
	})
}

func TestSlowStartUpFiles(t *testing.T) {
	for _, takes := range []time.Duration{0, probeWait - time.Second, time.Minute} {
		withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
			h.loginTime = takes
			var reported atomic.Bool
			s, err := h.Open(OnSlowLogin(t.Context(), func() { reported.Store(true) }), Request{}, h.dial)
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			want(t, "timed out", s.Login.TimedOut, takes > probeWait)
			want(t, "reported", reported.Load(), takes > slowLogin)
		})
	}
}
