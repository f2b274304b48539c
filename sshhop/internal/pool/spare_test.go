package pool

import (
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
		time.Sleep(renewAfter + time.Second)
		want(t, "spares after a burst", h.conn(0).sessions.Load(), maxSpares)
		want(t, "its extra connection is closed", h.conn(1).closed(), true)
		time.Sleep(warm.WarmFor + renewAfter)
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

func TestSlowStartUpFiles(t *testing.T) {
	for _, patient := range []bool{false, true} {
		withHost(t, Options{}, func(t *testing.T, h *fakeHost) {
			h.loginTime = patientProbeWait - time.Second
			want(t, "timed out", h.open(Request{Patient: patient}).Login.TimedOut, !patient)
		})
	}
}
