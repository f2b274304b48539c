package sshhop

import (
	"context"
	"os"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// Connect logs in now, which Run would otherwise do. Its session serves the
// next command if that agrees on having a pty.
func (h *Hop) Connect(ctx context.Context, pty bool) error {
	return h.prepare(ctx, pool.Request{Pty: pty})
}

func (h *Hop) prepare(ctx context.Context, req pool.Request) error {
	h.keepNext(nil, pool.Request{})
	sh, err := h.open(ctx, req)
	if err == nil {
		h.keepNext(sh, pool.Request{Pty: req.Pty, Watch: req.Watch})
	}
	return err
}

func (h *Hop) keepNext(sh *pool.Session, serves pool.Request) {
	if h.next != nil {
		_ = h.next.Close()
	}
	h.next, h.nextServes = sh, serves
}

// take returns a shell for a command.
func (h *Hop) take(ctx context.Context, req pool.Request) (*pool.Session, error) {
	if sh := h.next; sh != nil && h.nextServes == req {
		h.next = nil
		return sh, nil
	}
	h.keepNext(nil, pool.Request{})
	return h.open(ctx, req)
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
	}
	// devpod queues its connections, so more tries at once would only slow it.
	req := pool.Request{Pty: true, Watch: true, Verify: true, Eager: len(h.dest.Stdio) == 0}
	hostTries := 10 // a host may be slow to let go of a port, or to finish booting
	for wait := 250 * time.Millisecond; ; wait = min(2*wait, 2*time.Second) {
		due := time.After(wait)
		err := h.startForwards(ctx, req)
		if err == nil {
			err = h.prepare(ctx, req)
		}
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
