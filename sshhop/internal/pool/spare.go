package pool

import (
	"slices"
	"time"
)

// MaxSpares of each kind cover launches that follow each other faster than a
// session can be opened, which takes two round trips.
const MaxSpares = 3

// takeSpare returns the oldest spare that fits, which may still be starting.
func (p *Pool) takeSpare(req Request) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropSpares(func(s *slot) bool { return isClosed(s.ended.known) })
	var s *slot
	if i := slices.IndexFunc(p.spares, func(s *slot) bool { return s.pty == req.Pty }); i >= 0 {
		s = p.spares[i]
		p.spares = slices.Delete(p.spares, i, i+1)
	}
	if !req.Control && (s == nil || !isClosed(s.ready.known)) {
		p.want[req.Pty] = min(p.want[req.Pty]+1, MaxSpares)
	}
	return s
}

// dropSpares closes the spares that match. The caller holds mu.
func (p *Pool) dropSpares(match func(*slot) bool) {
	p.spares = slices.DeleteFunc(p.spares, func(s *slot) bool {
		drop := match(s)
		if drop {
			go s.close()
		}
		return drop
	})
}

// handOut starts the background work for a launch that has taken s: watching
// its link, replacing the spare, and refreshing an old login.
func (p *Pool) handOut(s *slot, req Request) {
	if req.Watch {
		go p.watch(s)
	}
	if p.opts.WarmFor == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastUsed = time.Now()
	if p.tidying == nil {
		p.tidying = time.AfterFunc(tidyEvery, p.tidy)
	}
	if old := p.probe; old != nil && !req.OwnLogin && age(old.born) > maxLoginAge && !p.refreshing {
		p.refreshing = true
		time.AfterFunc(refreshAfter, func() { p.refresh(old) })
	}
	go func() {
		select {
		case <-s.ended.known:
			time.Sleep(exitWait)
		case <-time.After(refillAfter):
		}
		p.refill()
	}()
}

// spareLink reserves a slot that no launch is short of. It never dials, since a
// new connection may ask questions or start a stopped machine. The caller holds mu.
func (p *Pool) spareLink() *link {
	i := slices.IndexFunc(p.links, func(l *link) bool { return l.room() > 1 })
	if i < 0 {
		return nil
	}
	p.links[i].used++
	return p.links[i]
}

func (p *Pool) refill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for pty, want := range p.want {
		for _, s := range p.spares {
			if s.pty == pty {
				want--
			}
		}
		for ; want > 0; want-- {
			if l := p.spareLink(); l != nil {
				p.spares = append(p.spares, p.start(l, purpose{pty: pty, library: p.library, libraryIDs: p.library.ids()}))
			}
		}
	}
}

// tidy closes the connections that a burst left over, and the spares once launches
// have stopped coming.
func (p *Pool) tidy() {
	p.mu.Lock()
	var surplus []*link
	p.dropSpares(func(s *slot) bool { return len(p.links) > 1 && s.link != p.links[0] && p.links[0].room() > 1 })
	for i, l := range p.links {
		if i > 0 && l.idle() && p.links[0].room() > 0 {
			surplus = append(surplus, l)
		}
	}
	p.tidying = nil
	if age(p.lastUsed) < p.opts.WarmFor && !p.closed {
		p.tidying = time.AfterFunc(tidyEvery, p.tidy)
	} else {
		p.dropSpares(func(*slot) bool { return true })
	}
	p.mu.Unlock()

	for _, l := range surplus {
		p.retire(l)
	}
}
