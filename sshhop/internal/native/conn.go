package native

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/hostkeys"
	"aid/sshhop/internal/pulse"
)

// conn is a logged-in connection.
type conn struct {
	*hostkeys.Watch
	wires   []*wire     // one for each hop; the first carries the others
	client  *ssh.Client // the last hop
	agent   string      // the socket to forward, or ""
	suspect bool        // the host key was wrong, and the config let that pass
	done    chan struct{}
	pinging atomic.Bool
	meter   pulse.Meter
	opening queue
	// reserved gives the channel that Reserve has asked for, or is nil.
	reserved atomic.Pointer[chan grant]

	forwards forward.Set
	// lastCancel is closed once the host has confirmed the end of every remote forward so far.
	lastCancel atomic.Pointer[chan struct{}]

	mu sync.Mutex // allows one Close at a time
}

// handshake runs over the newest wire, and makes that the last hop.
func (c *conn) handshake(ctx context.Context, config *ssh.ClientConfig) error {
	first := c.wires[0]
	stop := context.AfterFunc(ctx, func() { _ = first.Close() })
	sshConn, channels, requests, err := ssh.NewClientConn(c.wires[len(c.wires)-1], "", config)
	if !stop() {
		return context.Cause(ctx)
	}
	if err == nil {
		c.client = ssh.NewClient(forServer(sshConn), channels, requests)
	}
	return err
}

func (c *conn) start() *conn {
	c.done = make(chan struct{})
	if c.agent != "" {
		go serveAgent(c.agent, c.client.HandleChannelOpen("auth-agent@openssh.com"))
	}
	go func() {
		_ = c.client.Wait()
		close(c.done)
		_ = c.Close()
	}()
	return c
}

func (c *conn) Done() <-chan struct{} { return c.done }

func (c *conn) broken() bool {
	return c.wires[0].broken.Load() || c.wires[len(c.wires)-1].broken.Load()
}

func (c *conn) Ping(ctx context.Context) error {
	return c.wires[len(c.wires)-1].pulse.Await(ctx, c.done, c.sendKeepalive)
}

func (c *conn) Measure(ctx context.Context) error { return c.meter.Await(ctx, c.done, c.sendKeepalive) }

func (c *conn) RoundTrips() []time.Duration { return c.meter.Recent() }

// sendKeepalive sends one in the background and times its answer, unless one is under way.
func (c *conn) sendKeepalive() {
	if !c.pinging.CompareAndSwap(false, true) {
		return
	}
	go func() {
		sent := time.Now()
		_, _, err := c.client.SendRequest("keepalive@openssh.com", true, nil)
		c.pinging.Store(false) // first, so that whoever the sample wakes can send the next
		if err == nil {
			c.meter.Add(time.Since(sent))
		}
	}()
}

func (c *conn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forwards.Close()
	for _, w := range c.wires {
		_ = w.Close()
		if w.proxy != nil {
			w.proxy.Stop()
		}
	}
	return nil
}

// detached calls open, which a dead link may block for ever, and stops waiting
// when ctx ends. What open makes after that is closed.
func detached[T io.Closer](ctx context.Context, open func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	results := make(chan result)
	go func() {
		value, err := open()
		select {
		case results <- result{value, err}:
		case <-ctx.Done():
			if err == nil {
				_ = value.Close()
			}
		}
	}()
	select {
	case r := <-results:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
