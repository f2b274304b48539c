package pool

import (
	"context"
	"sync"
	"time"

	"aid/sshhop/internal/knock"
)

// knocker tells when the destination can be reached again. All who wait for that share
// one series of knocks, since sshd penalises each connection that makes no login.
// For the same reason it rests after an answer, until a login has succeeded.
type knocker struct {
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
	p.knocker.mu.Lock()
	defer p.knocker.mu.Unlock()
	p.knocker.knock = nil
	if target != (knock.Target{}) {
		p.knocker.knock = func(ctx context.Context) bool { return knock.Until(ctx, target) }
	}
}

func (kn *knocker) hasTarget() bool {
	kn.mu.Lock()
	defer kn.mu.Unlock()
	return kn.knock != nil
}

// await knocks until the destination answers, and returns how long the knocking took.
// It fails if ctx ends first, and at once if no knock is allowed now.
func (kn *knocker) await(ctx context.Context) (took time.Duration, ok bool) {
	k := kn.join()
	if k == nil {
		return 0, false
	}
	defer kn.leave(k)
	select {
	case <-k.answered:
		return k.took, true
	case <-ctx.Done():
		return 0, false
	}
}

// join returns the current series of knocks, which it starts if need be and if it may.
func (kn *knocker) join() *knocking {
	kn.mu.Lock()
	defer kn.mu.Unlock()
	if kn.knock == nil || age(kn.answered) < knockRest {
		return nil
	}
	if kn.current == nil {
		kn.current = kn.start()
	}
	kn.current.waiters++
	return kn.current
}

// start starts a series of knocks. The caller holds mu.
func (kn *knocker) start() *knocking {
	ctx, cancel := context.WithCancel(context.Background())
	k, knock, began := &knocking{stop: cancel, answered: make(chan struct{})}, kn.knock, time.Now()
	go func() {
		if knock(ctx) {
			kn.mu.Lock()
			defer kn.mu.Unlock()
			k.took, kn.answered = time.Since(began), time.Now()
			kn.forget(k)
			close(k.answered)
		}
	}()
	return k
}

func (kn *knocker) leave(k *knocking) {
	kn.mu.Lock()
	defer kn.mu.Unlock()
	if k.waiters--; k.waiters == 0 {
		k.stop()
		kn.forget(k)
	}
}

// forget keeps others from joining k. The caller holds mu.
func (kn *knocker) forget(k *knocking) {
	if kn.current == k {
		kn.current = nil
	}
}

// noteLogin allows knocks again.
func (kn *knocker) noteLogin() {
	kn.mu.Lock()
	defer kn.mu.Unlock()
	kn.answered = time.Time{}
}
