package native

import (
	"sync"

	"golang.org/x/crypto/ssh"
)

// grant is a server's answer to a request for a session's channel.
type grant struct {
	channel  ssh.Channel
	requests <-chan *ssh.Request
	err      error
}

// queue serves those who want a channel in the order in which they came. Their requests
// are all alike, and x/crypto may send them in any order. So a channel goes to the
// caller that has waited longest, and a refusal to the latest.
type queue struct {
	mu      sync.Mutex // protects waiting
	waiting []chan grant
}

// join takes a place, and calls ask in the background. The answer comes on the result.
func (q *queue) join(ask func() grant) <-chan grant {
	place := make(chan grant, 1)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, place)
	go func() { q.deal(ask()) }()
	return place
}

func (q *queue) deal(g grant) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if last := len(q.waiting) - 1; g.err != nil {
		q.waiting[last] <- g
		q.waiting = q.waiting[:last]
	} else {
		q.waiting[0] <- g
		q.waiting = q.waiting[1:]
	}
}
