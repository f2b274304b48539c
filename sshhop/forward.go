package sshhop

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// Forward carries connections from one side of a Hop to the other.
type Forward struct {
	// Spec is spelt as for ssh's -L or -R, such as "8080:localhost:3000".
	Spec string
	// Remote listens on the destination, as -R does.
	Remote bool
	// MaxConnections is how many connections it carries at once, or 0 for any number.
	// Further ones are closed. It does not apply on a ControlMaster of the user's.
	MaxConnections int
}

// Forward starts f, and returns once it listens. It connects if need be, and
// may be called while commands run. The forward belongs to this Hop alone, on a
// shared connection too, and ends with ctx, the Hop or the process.
//
// After a drop, [Hop.Reconnect] or the next command brings the forward back. If
// its address has been taken by then it ends, and they go on without it.
func (h *Hop) Forward(ctx context.Context, f Forward) (*Forwarding, error) {
	parsed, err := h.parseForward(f)
	if err != nil {
		return nil, err
	}
	added := h.forwards.add(ctx, parsed, false)
	// The latest command's connection needs no new session, and shares that command's fate.
	err = transport.ErrLost
	if !h.mustClearFirst(added) {
		err = added.start(ctx, h.latestLink(), h.startForward)
	}
	if errors.Is(err, transport.ErrLost) || added.refusedByHost(err) {
		var sh *pool.Session
		if sh, err = h.open(ctx, pool.Request{}); err == nil {
			_ = sh.Close()
			err = added.Err()
		}
	}
	if err != nil {
		added.end(err)
		return nil, h.explain(err)
	}
	return added, nil
}

func (h *Hop) parseForward(f Forward) (transport.Forward, error) {
	parsed, err := route.ParseForward(f.Spec, f.Remote)
	parsed.MaxConnections = f.MaxConnections
	if err == nil && h.dest.Local {
		err = transport.Fail(StageConfig, "there is no hop to forward through on this machine").WithHint("leave out -L and -R")
	}
	return parsed, err
}

// addRequiredForwards notes the forwards of Options, which the first command starts.
func (h *Hop) addRequiredForwards(ctx context.Context) error {
	for i, spec := range slices.Concat(h.opts.LocalForwards, h.opts.RemoteForwards) {
		parsed, err := h.parseForward(Forward{Spec: spec, Remote: i >= len(h.opts.LocalForwards)})
		if err != nil {
			return err
		}
		h.forwards.add(context.WithoutCancel(ctx), parsed, true)
	}
	return nil
}

// startForward starts f on a connection, unless the Stdio program already forwards the same.
func (h *Hop) startForward(ctx context.Context, link pool.LinkID, f transport.Forward) (pool.Forward, error) {
	running, err := h.forwardOn(ctx, link, f)
	if stageOf(err) != transport.StageForward || f.Remote || f.Listen.Port == 0 || h.dest.StdioForward == nil {
		return running, err
	}
	theirs := h.dest.StdioForward(ctx, f.Listen.Port)
	if theirs == "" {
		return nil, err
	}
	if _, ours := forward.Address(f.Target); !isLoopback(f.Listen.Host) || strings.Replace(ours, "127.0.0.1:", "localhost:", 1) != theirs {
		return nil, transport.Fail(StageForward, "port %d is taken by %s, which forwards it to %s", f.Listen.Port, filepath.Base(h.dest.Stdio[0]), theirs).
			WithHint("choose another port on this machine")
	}
	// A forward also holds its connection open and tells of its loss, so start one on any free port.
	f.Listen = transport.Endpoint{Host: "127.0.0.1"}
	return h.forwardOn(ctx, link, f)
}

func isLoopback(host string) bool { return host == "localhost" || host == "127.0.0.1" }

// forwardOn starts f on a connection, in whichever process holds it.
func (h *Hop) forwardOn(ctx context.Context, link pool.LinkID, f transport.Forward) (pool.Forward, error) {
	if client := h.shared(); client != nil {
		return client.Forward(ctx, link, f)
	}
	return h.own.Forward(ctx, link, f)
}

// withForwards returns sh, or a session like it, once every forward is up.
// Those that are down start on the session's own connection, so that a command
// which loses its forwards is lost with them and can reconnect.
func (h *Hop) withForwards(ctx context.Context, req pool.Request, sh *pool.Session) (*pool.Session, error) {
	for cleared := false; ; {
		var failed *Forwarding
		var err error
		clearFirst := !cleared && slices.ContainsFunc(h.forwards.all(), h.mustClearFirst)
		if !clearFirst {
			failed, err = h.forwards.startAll(ctx, sh.Link, h.startForward)
		}
		switch {
		case clearFirst, err != nil && !cleared && failed.refusedByHost(err):
			cleared = true
			_, err = sh.RunScript(ctx, shell.ClearForwards(h.lastLost(), h.forwards.remoteSockets()))
		case err == nil:
			h.setLatestLink(sh.Link)
			return sh, nil
		case stageOf(err) == transport.StageForward && !failed.required:
			failed.end(err)
			continue
		case errors.Is(err, transport.ErrLost) && sh.Reused && !req.Verify:
			_ = sh.Close()
			err, req.Verify = nil, true // a kept connection had died unnoticed
		default:
			_ = sh.Close()
			if stageOf(err) == transport.StageForward {
				h.forwards.stopRequired()
			}
		}
		if err != nil {
			return nil, h.explain(err)
		}
		req.FreshLogin = false
		if sh, err = h.session(ctx, req); err != nil {
			return nil, err
		}
	}
}

// settleOn notes the connection on which a command has started. It also restarts
// any forward that is down: the second copy of a launch script moves the forwards
// to a new connection, and may have been called off halfway when the first won.
func (h *Hop) settleOn(ctx context.Context, link pool.LinkID) {
	h.setLatestLink(link)
	if _, err := h.forwards.startAll(ctx, link, h.startForward); stageOf(err) == transport.StageForward {
		h.opts.Warn("a forward is down: " + err.Error())
	}
}

// mustClearFirst reports whether the host's leftovers must be cleared before f
// starts, rather than after a refusal. A borrowed ControlMaster would remember
// the refused forward, and send a later one's connections to its target.
func (h *Hop) mustClearFirst(f *Forwarding) bool {
	return f.spec.Remote && h.route.Master != "" && isClosed(f.Lost())
}

// forwardList is the forwards of one Hop, whether they are up or down.
type forwardList struct {
	mu   sync.Mutex // protects list
	list []*Forwarding
}

// add notes a forward that is still down, and that ends with ctx.
func (l *forwardList) add(ctx context.Context, f transport.Forward, required bool) *Forwarding {
	added := newForwarding(ctx, f, required)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list = append(l.list, added)
	return added
}

// all returns the forwards that have not ended, and forgets the others.
func (l *forwardList) all() []*Forwarding {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list = slices.DeleteFunc(l.list, (*Forwarding).ended)
	return slices.Clone(l.list)
}

// startAll starts the forwards that are down, and stops at the first that fails.
func (l *forwardList) startAll(ctx context.Context, link pool.LinkID, start forwardStarter) (failed *Forwarding, err error) {
	for _, f := range l.all() {
		if err := f.start(ctx, link, start); err != nil && f.Err() == nil {
			return f, err
		}
	}
	return nil, nil //nolint:nilnil // none failed
}

// stopRequired undoes the forwards of Options, which stand or fall together.
func (l *forwardList) stopRequired() {
	for _, f := range l.all() {
		if f.required {
			f.stopIf(func(pool.Forward) bool { return true })
		}
	}
}

// stopStale stops the forwards on retired connections, which lets those close.
func (l *forwardList) stopStale() {
	for _, f := range l.all() {
		f.stopIf(func(running pool.Forward) bool { return !running.Current() })
	}
}

func (l *forwardList) remoteSockets() []string {
	var paths []string
	for _, f := range l.all() {
		if f.spec.Remote && f.spec.Listen.Path != "" {
			paths = append(paths, f.spec.Listen.Path)
		}
	}
	return paths
}

// close ends every forward, and waits until their addresses here are free.
func (l *forwardList) close() {
	var ending sync.WaitGroup
	for _, f := range l.all() {
		ending.Go(func() { f.end(context.Canceled) })
	}
	ending.Wait()
}
