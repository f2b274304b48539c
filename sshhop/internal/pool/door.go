package pool

import (
	"context"
	"sync"
	"time"

	"aid/sshhop/internal/knock"
)

// door tells when the destination can be reached again. All who wait for that share
// one series of knocks, since sshd penalises each connection that makes no login.
// For the same reason it rests after an answer, until a login has succeeded.
type door struct {
	mu       sync.Mutex                      // protects the fields below
	knock    func(context.Context) (ok bool) // nil if there is nowhere to knock
	current  *knocking                       // nil if nobody waits
	answered time.Time                       // zero after a login
}

// knocking is one series of knocks. It ends with an answer, or when nobody waits any more.
type knocking struct {
	waiters  int
	stop     func()
	answered chan struct{}
	took     time.Duration // set before answered is closed
}

// KnockAt says where the destination listens, if that is known. The Pool can then
// notice at once that the network is back.
func (p *Pool) KnockAt(target knock.Target) {
	p.door.mu.Lock()
	defer p.door.mu.Unlock()
	if target != (knock.Target{}) {
		p.door.knock = func(ctx context.Context) bool { return knock.Until(ctx, target) }
	}
}

func (d *door) exists() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.knock != nil
}

// await knocks until the destination answers, and returns how long the knocking took.
// It fails if ctx ends first, and at once if the door may not be knocked at.
func (d *door) await(ctx context.Context) (took time.Duration, ok bool) {
	k := d.join()
	if k == nil {
		return 0, false
	}
	defer d.leave(k)
	select {
	case <-k.answered:
		return k.took, true
	case <-ctx.Done():
		return 0, false
	}
}

// join returns the current series of knocks, which it starts if need be and if it may.
func (d *door) join() *knocking {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.knock == nil || age(d.answered) < doorRest {
		return nil
	}
	if d.current == nil {
		d.current = d.start()
	}
	d.current.waiters++
	return d.current
}

// start starts a series of knocks. The caller holds mu.
func (d *door) start() *knocking {
	ctx, cancel := context.WithCancel(context.Background())
	k, knock, began := &knocking{stop: cancel, answered: make(chan struct{})}, d.knock, time.Now()
	go func() {
		if knock(ctx) {
			d.mu.Lock()
			defer d.mu.Unlock()
			k.took, d.answered = time.Since(began), time.Now()
			d.forget(k)
			close(k.answered)
		}
	}()
	return k
}

func (d *door) leave(k *knocking) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if k.waiters--; k.waiters == 0 {
		k.stop()
		d.forget(k)
	}
}

// forget keeps others from joining k. The caller holds mu.
func (d *door) forget(k *knocking) {
	if d.current == k {
		d.current = nil
	}
}

// noteLogin ends the door's rest.
func (d *door) noteLogin() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answered = time.Time{}
}
