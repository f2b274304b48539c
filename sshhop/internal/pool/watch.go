package pool

import (
	"context"
	"time"

	"aid/sshhop/internal/knock"
	"aid/sshhop/internal/transport"
)

// watch closes s once its link is given up. That takes nine seconds of silence at most,
// and less if the machine has slept, or if the network has come back without the link.
func (p *Pool) watch(s *slot) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	w := &watcher{Pool: p, link: s.link, sleep: p.newSleepDetector(watchEvery), stopKnocking: func() {}}
	go w.run(ctx)
	select {
	case <-s.ended.known:
		return
	case <-s.link.givenUp.known:
	}
	// A link that is given up early may only be slow. That costs a running command a
	// reconnect, but would fail one that is still starting, so that gets the whole wait.
	if s.link.givenUp.err == nil {
		select {
		case <-s.ended.known:
			return
		case <-s.started.known:
		case <-time.After(startGrace):
		}
	}
	_ = s.Close()
}

// watcher pings a link for as long as one session needs that.
type watcher struct {
	*Pool
	link  *link
	sleep sleepDetector

	missed int // pings in a row
	// wary is how many more pings have to be answered before a sleep counts as survived.
	wary         int
	stopKnocking func()
}

func (w *watcher) run(ctx context.Context) {
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	var networks knock.Networks // those on which the link is known to have worked
	for round := 0; ; round++ {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		current := networks
		if round%pingsPerNetworkCheck == 0 {
			current = w.networks()
		}
		if round == 0 { // no sooner, since most sessions are over by now
			networks = current
		}
		if w.sleep.slept() {
			w.startOver(waryPings)
		}
		hasty, wait := w.wary > 0 && !w.link.login.tookHelp(), watchEvery
		if hasty {
			wait = w.link.login.wakeWait()
		}
		if w.link.ping(ctx, wait) || ctx.Err() != nil {
			networks = current
			w.startOver(max(w.wary-1, 0))
			continue
		}
		switch w.missed++; {
		case w.missed == watchMisses:
			w.giveUp(transport.ErrLost)
			return
		case hasty:
			w.giveUp(nil)
			return
		}
		// A link that took the user's help is worth the whole wait, unless there has been a sleep.
		if w.missed == 1 && (w.wary > 0 || !w.link.login.tookHelp()) {
			var knocking context.Context
			knocking, w.stopKnocking = context.WithCancel(ctx)
			go w.giveUpOnReturn(knocking, networks)
		}
	}
}

// startOver forgets the silence so far.
func (w *watcher) startOver(wary int) {
	w.stopKnocking()
	w.missed, w.wary = 0, wary
}

// giveUpOnReturn gives the link up if it stays silent once the destination answers a
// knock. Even a link that has survived may then be silent for as long again, since TCP
// doubles its pause each time it repeats a packet. A new login is quicker than that.
func (w *watcher) giveUpOnReturn(ctx context.Context, before knock.Networks) {
	took, answered := w.knocker.await(ctx)
	if !answered {
		return
	}
	wait, login := returnWait, w.link.login
	if login.tookHelp() {
		wait = watchEvery + took // a new login would trouble the user, so TCP gets its time
	} else if took < 2*login.wakeWait() && !before.HasAnyNotIn(w.networks()) {
		return // the answer came at once and no address has gone, so the link may only be busy
	}
	if !w.link.ping(ctx, wait) && ctx.Err() == nil {
		w.giveUp(nil)
	}
}

// giveUp ends the link's watched sessions, and leaves its other commands alone.
func (w *watcher) giveUp(why error) {
	w.retire(w.link)
	w.link.givenUp.set(why)
}
