package sshhop

import (
	"context"
	"os"
	"time"

	"aid/sshhop/internal/knock"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// maxHostTries gives a host that answers time to let go of a port, or to finish booting.
const maxHostTries = 10

// Connect logs in now, which Run would otherwise do. Its session serves the
// next command if that agrees on having a pty.
func (h *Hop) Connect(ctx context.Context, pty bool) error {
	return h.prepare(ctx, pool.Request{Pty: pty, Watch: h.opts.ForResumable, OwnLogin: pty && h.opts.ForShell}, h.session)
}

// prepare opens a session, and keeps it for the next command.
func (h *Hop) prepare(ctx context.Context, req pool.Request, open func(context.Context, pool.Request) (*pool.Session, error)) error {
	h.keepNext(nil, pool.Request{})
	sh, err := open(ctx, req)
	if err == nil {
		h.keepNext(sh, pool.Request{Pty: req.Pty, Watch: req.Watch, OwnLogin: req.OwnLogin})
	}
	return err
}

// keepNext replaces the session that is kept for the next command.
func (h *Hop) keepNext(sh *pool.Session, serves pool.Request) {
	if old, _ := h.swapNext(sh, serves); old != nil {
		_ = old.Close()
	}
}

func (h *Hop) swapNext(sh *pool.Session, serves pool.Request) (*pool.Session, pool.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	old, oldServes := h.next, h.nextServes
	h.next, h.nextServes = sh, serves
	return old, oldServes
}

// take is open, but uses the kept session if that fits. One that does not fit is
// closed, since the server may allow no second one.
func (h *Hop) take(ctx context.Context, req pool.Request) (*pool.Session, error) {
	switch sh, serves := h.swapNext(nil, pool.Request{}); {
	case sh == nil:
	case serves == req:
		return h.withForwards(ctx, req, sh)
	default:
		_ = sh.Close()
	}
	return h.open(ctx, req)
}

// noteLost records a command whose link dropped. The server process that ran it
// may still hold the addresses of remote forwards.
func (h *Hop) noteLost(process shell.Process) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lost = process
}

func (h *Hop) lastLost() shell.Process {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lost
}

// GuardDials has check approve each new connection from now on. An *Error that
// it returns is passed on as it is.
func (h *Hop) GuardDials(check func(context.Context) error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.mayDial = check
}

func (h *Hop) checkDial(ctx context.Context) error {
	h.mu.Lock()
	check := h.mayDial
	h.mu.Unlock()
	if check == nil {
		return nil
	}
	return check(ctx)
}

// Dropped reports whether err may pass once the network is back.
func Dropped(err error) bool {
	stage := stageOf(err)
	return stage == StageLost || stage == StageNetwork || stage == StageProxy
}

// Reconnect tries until the destination answers again and the forwards are up,
// ready for a Resumable command with a pty. It gives up when waiting cannot
// help, as after a refused login. What is typed on stdin meanwhile is dropped.
func (h *Hop) Reconnect(ctx context.Context, stdin *os.File) error {
	if t := tty.Of(stdin); t != nil {
		t.Mute()
		defer t.Discard()
		defer h.sinkInput(stdin, t)()
	}
	req := pool.Request{Pty: true, Watch: true, Verify: true, Eager: !h.dest.SerialDials && len(h.dest.Stdio) == 0}
	hostTries := maxHostTries
	for pace := newBackOff(knock.CurrentNetworks); ; {
		h.forwards.stopStale()
		err := h.prepare(pool.OnRetry(ctx, h.opts.Step), req, h.open)
		if stage := stageOf(err); (stage == transport.StageForward || stage == transport.StageShell) && hostTries > 0 {
			hostTries--
		} else if !Dropped(err) {
			return err
		}
		h.opts.Step("not back yet: " + err.Error())
		if pace.wait(ctx); ctx.Err() != nil {
			return err
		}
	}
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
