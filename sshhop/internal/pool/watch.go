package pool

import (
	"context"
	"time"
)

// watch closes s within nine seconds of its link falling silent.
func (p *Pool) watch(s *slot) {
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for missed := 0; missed < watchMisses; {
		select {
		case <-s.ended.known:
			return
		case <-tick.C:
			missed++
			if s.link.ping(context.Background(), watchEvery) {
				missed = 0
			}
		}
	}
	p.retire(s.link)
	_ = s.Close()
}
