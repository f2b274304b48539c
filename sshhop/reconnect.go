package sshhop

import (
	"context"
	"time"

	"aid/sshhop/internal/knock"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
)

// maxHostTries gives a host that answers time to let go of a port, or to finish booting.
const maxHostTries = 10

// Dropped reports whether err may pass once the network is back.
func Dropped(err error) bool {
	stage := stageOf(err)
	return stage == StageLost || stage == StageNetwork || stage == StageProxy
}

// reconnect prepares a session with open, trying until that works or waiting cannot
// help. What is typed on keys meanwhile is dropped.
func (c *connector) reconnect(ctx context.Context, keys *Keyboard, open sessionOpener) error {
	keys.goOffline()
	if c.proxyHasTerminal() {
		defer keys.hold()()
	}
	req := pool.Request{Pty: true, Watch: true, Verify: true, Eager: c.mayOverlapDials()}
	hostTries := maxHostTries
	for pace := newBackOff(knock.CurrentNetworks); ; {
		err := c.prepare(pool.OnRetry(ctx, c.opts.Step), req, open)
		if stage := stageOf(err); (stage == transport.StageForward || stage == transport.StageShell) && hostTries > 0 {
			hostTries--
		} else if !Dropped(err) {
			return err
		}
		c.opts.Step("not back yet: " + err.Error())
		if pace.wait(ctx); ctx.Err() != nil {
			return err
		}
	}
}

// proxyHasTerminal reports whether a proxy may ask its own questions on the terminal.
func (c *connector) proxyHasTerminal() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.proxyTerminal
}

// mayOverlapDials reports whether a try may start while an earlier one still waits.
// Tries that never time out would pile up, and a Stdio program queues its connections.
func (c *connector) mayOverlapDials() bool {
	return c.route != nil && !c.route.Unbounded() && len(c.dest.Stdio) == 0
}

// backOff paces the tries that the pool does not repeat by itself, such as those through
// a proxy. Each costs a process, so only a new network here makes the next one early.
type backOff struct {
	networks func() knock.Networks
	// pause is the time from the start of the latest try to that of the next.
	pause  time.Duration
	began  time.Time
	before knock.Networks
}

func newBackOff(networks func() knock.Networks) *backOff {
	return &backOff{networks: networks, pause: pool.FirstRetryAfter, began: time.Now(), before: networks()}
}

// wait returns when the next try is due, or ctx has ended.
func (b *backOff) wait(ctx context.Context) {
	defer func() { b.began = time.Now() }()
	due := time.After(b.pause - time.Since(b.began))
	b.pause = min(2*b.pause, pool.LastRetryAfter)
	for {
		select {
		case <-due:
			return
		case <-ctx.Done():
			return
		case <-time.After(networksEvery):
		}
		now := b.networks()
		joined := now.HasAnyNotIn(b.before)
		if b.before = now; joined {
			b.pause = pool.FirstRetryAfter
			return
		}
	}
}
