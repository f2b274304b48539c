package pool

import (
	"context"
	"time"
)

// sleepDetector notices that the machine has slept. On Linux and macOS the monotonic
// clock, and so every timer, stands still meanwhile, and the wall clock does not. Where
// both go on, as in a paused virtual machine or a stopped process, a look comes late.
type sleepDetector struct {
	wallClock func() time.Time
	// every is the longest that its owner, while awake, goes without a look.
	every time.Duration
	// The two clocks at the latest look.
	wall, monotonic time.Time
}

func (p *Pool) newSleepDetector(every time.Duration) sleepDetector {
	return sleepDetector{wallClock: p.wallClock, every: every, wall: p.wallClock(), monotonic: time.Now()}
}

// slept reports whether there was a sleep since the last call.
func (d *sleepDetector) slept() bool {
	wall, monotonic := d.wallClock(), time.Now()
	passed, counted := wall.Sub(d.wall), monotonic.Sub(d.monotonic)
	d.wall, d.monotonic = wall, monotonic
	return passed-counted > shortestSleep || counted-d.every > shortestSleep
}

func wallClock() time.Time { return time.Now().Round(0) }

// sleptOn reports whether the machine has slept since l was last checked for that.
func (p *Pool) sleptOn(l *link) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.slept = l.sleep.slept() || l.slept
	return l.slept
}

// checkAfterSleep retires l unless it answers promptly. Its running commands are left alone.
func (p *Pool) checkAfterSleep(ctx context.Context, l *link) {
	if !l.ping(ctx, l.login.wakeWait()) {
		if ctx.Err() == nil {
			p.retire(l)
		}
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l.slept = false
}

// loginCost is what it took to make a link, and so what it would take to replace it.
type loginCost struct {
	took  time.Duration
	asked bool // it asked for something, such as a code or the touch of a key
}

// tookHelp reports whether the user had a part in the login. A slow one may have
// waited for an approval that was given elsewhere, as on a phone.
func (c loginCost) tookHelp() bool { return c.asked || c.took > slowestUnaidedLogin }

// wakeWait is how long a link gets to answer after a sleep, which few links survive.
// Half a login is about two round trips.
func (c loginCost) wakeWait() time.Duration {
	if c.tookHelp() {
		return pingWait
	}
	return min(max(c.took/2, leastWakeWait), pingWait)
}
