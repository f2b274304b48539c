package sshhop

import (
	"context"
	"os"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

const (
	// The pause between Reconnect's tries doubles from the first to the last of these.
	firstRetryAfter, lastRetryAfter = 250 * time.Millisecond, 2 * time.Second
	// maxHostTries gives a host that answers time to let go of a port, or to finish booting.
	maxHostTries = 10
)

// Connect logs in now, which Run would otherwise do. Its session serves the
// next command if that agrees on having a pty.
func (h *Hop) Connect(ctx context.Context, pty bool) error {
	return h.prepare(ctx, pool.Request{Pty: pty, OwnLogin: pty && h.opts.ForShell}, h.session)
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
	for wait := firstRetryAfter; ; wait = min(2*wait, lastRetryAfter) {
		due := time.After(wait)
		h.forwards.stopStale()
		err := h.prepare(ctx, req, h.open)
		if stage := stageOf(err); (stage == transport.StageForward || stage == transport.StageShell) && hostTries > 0 {
			hostTries--
		} else if !Dropped(err) {
			return err
		}
		h.opts.Step("not back yet: " + err.Error())
		select {
		case <-due:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return err
		}
	}
}
