package native

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	// refusalWait comes before a refusal. The session in the way may end meanwhile;
	// otherwise the caller has had time to count it, and so knows why it is refused.
	refusalWait = 50 * time.Millisecond
	// closeWait is how long a session that we have closed gets to end, before the next opens anyway.
	closeWait = time.Second
)

// forServer adds to a connection what its server needs.
func forServer(c ssh.Conn) ssh.Conn {
	if bytes.HasPrefix(c.ServerVersion(), []byte("SSH-2.0-dropbear_2022.")) {
		return &oneSession{Conn: c}
	}
	return c
}

// oneSession refuses a second session, as a server with "MaxSessions 1" does.
//
// When a command ends, dropbear 2022.83 closes every session that has not started
// its own yet. If the request to start is already on its way, the server then
// fails an assertion, which ends all the connection's commands.
type oneSession struct {
	ssh.Conn

	mu     sync.Mutex // protects latest, and is held while a session opens
	latest *trackedChannel
}

// trackedChannel knows how far its session has come.
type trackedChannel struct {
	ssh.Channel
	// started is closed once the request to run the command has been answered.
	started    chan struct{}
	closedHere atomic.Bool
	// ended is closed when the server closes the channel, which is after its command has ended.
	ended chan struct{}
}

func (t *trackedChannel) SendRequest(name string, wantReply bool, payload []byte) (bool, error) {
	if name == "exec" || name == "shell" {
		defer close(t.started)
	}
	return t.Channel.SendRequest(name, wantReply, payload)
}

func (t *trackedChannel) Close() error {
	t.closedHere.Store(true)
	return t.Channel.Close()
}

// makesWay reports whether another session may open, and waits for one that is ending.
func (t *trackedChannel) makesWay() bool {
	<-t.started
	if t.endsWithin(refusalWait) {
		return true
	}
	if !t.closedHere.Load() {
		return false
	}
	t.endsWithin(closeWait)
	return true
}

func (t *trackedChannel) endsWithin(wait time.Duration) bool {
	select {
	case <-t.ended:
		return true
	case <-time.After(wait):
		return false
	}
}

func (c *oneSession) OpenChannel(kind string, data []byte) (ssh.Channel, <-chan *ssh.Request, error) {
	if kind != "session" {
		return c.Conn.OpenChannel(kind, data)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest != nil && !c.latest.makesWay() {
		return nil, nil, &ssh.OpenChannelError{Reason: ssh.ResourceShortage}
	}
	channel, requests, err := c.Conn.OpenChannel(kind, data)
	if err != nil {
		return nil, nil, err
	}
	tracked := &trackedChannel{Channel: channel, started: make(chan struct{}), ended: make(chan struct{})}
	c.latest = tracked
	relayed := make(chan *ssh.Request)
	go func() {
		for request := range requests {
			relayed <- request
		}
		close(tracked.ended)
		close(relayed)
	}()
	return tracked, relayed, nil
}
