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
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// forwardSet holds the forwards of one Hop, whether they are up or down, and keeps
// them on the connection that its commands use.
type forwardSet struct {
	conn *connector

	mu   sync.Mutex // protects list
	list []*Forwarding
}

// startForward starts f on a connection, unless the Stdio program already forwards the same.
func (s *forwardSet) startForward(ctx context.Context, link pool.LinkID, f transport.Forward) (pool.Forward, error) {
	running, err := s.conn.forwardOn(ctx, link, f)
	if stageOf(err) != transport.StageForward || f.Remote || f.Listen.Port == 0 || s.conn.dest.StdioForward == nil {
		return running, err
	}
	theirs := s.conn.dest.StdioForward(ctx, f.Listen.Port)
	if theirs == "" {
		return nil, err
	}
	if _, ours := forward.Address(f.Target); !isLoopback(f.Listen.Host) || strings.Replace(ours, "127.0.0.1:", "localhost:", 1) != theirs {
		return nil, transport.Fail(StageForward, "port %d is taken by %s, which forwards it to %s", f.Listen.Port, filepath.Base(s.conn.dest.Stdio[0]), theirs).
			WithHint("choose another port on this machine")
	}
	// A forward also holds its connection open and tells of its loss, so start one on any free port.
	f.Listen = transport.Endpoint{Host: "127.0.0.1"}
	return s.conn.forwardOn(ctx, link, f)
}

func isLoopback(host string) bool { return host == "localhost" || host == "127.0.0.1" }

// bringUp starts every forward that is down, and returns sh or a session like it.
// They start on the session's own connection, so that a command
// which loses its forwards is lost with them and can reconnect.
func (s *forwardSet) bringUp(ctx context.Context, req pool.Request, sh *pool.Session) (*pool.Session, error) {
	for cleared := false; ; {
		var failed *Forwarding
		var err error
		clearFirst := !cleared && slices.ContainsFunc(s.all(), s.mustClearFirst)
		if !clearFirst {
			failed, err = s.startAll(ctx, sh.Link)
		}
		switch {
		case clearFirst, err != nil && !cleared && failed.refusedByHost(err):
			cleared = true
			_, err = sh.RunScript(ctx, shell.ClearForwards(s.conn.lastLost(), s.remoteSockets()), nil)
		case err == nil:
			s.conn.setLatestLink(sh.Link)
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
				s.stopRequired()
			}
		}
		if err != nil {
			return nil, s.conn.explain(err)
		}
		req.FreshLogin = false
		if sh, err = s.conn.session(ctx, req); err != nil {
			return nil, err
		}
	}
}

// settleOn notes the connection on which a command has started. It also restarts
// any forward that is down: the second copy of a launch script moves the forwards
// to a new connection, and may have been called off halfway when the first won.
func (s *forwardSet) settleOn(ctx context.Context, link pool.LinkID) {
	s.conn.setLatestLink(link)
	if _, err := s.startAll(ctx, link); stageOf(err) == transport.StageForward {
		s.conn.opts.Warn("a forward is down: " + err.Error())
	}
}

// mustClearFirst reports whether the host's leftovers must be cleared before f
// starts, rather than after a refusal. A borrowed ControlMaster would remember
// the refused forward, and send a later one's connections to its target.
func (s *forwardSet) mustClearFirst(f *Forwarding) bool {
	return f.spec.Remote && s.conn.route.Master != "" && isClosed(f.Lost())
}

// add notes a forward that is still down, and that ends with ctx.
func (s *forwardSet) add(ctx context.Context, f transport.Forward, unreached func(reason string)) *Forwarding {
	added := newForwarding(ctx, f, false, unreached)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, added)
	return added
}

// all returns the forwards that have not ended, and forgets the others.
func (s *forwardSet) all() []*Forwarding {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = slices.DeleteFunc(s.list, (*Forwarding).ended)
	return slices.Clone(s.list)
}

// startAll starts the forwards that are down, and stops at the first that fails.
func (s *forwardSet) startAll(ctx context.Context, link pool.LinkID) (failed *Forwarding, err error) {
	for _, f := range s.all() {
		if err := f.start(ctx, link, s.startForward); err != nil && f.Err() == nil {
			return f, err
		}
	}
	return nil, nil //nolint:nilnil // none failed
}

// stopRequired undoes the forwards of Options, which stand or fall together.
func (s *forwardSet) stopRequired() {
	for _, f := range s.all() {
		if f.required {
			f.stopIf(func(pool.Forward) bool { return true })
		}
	}
}

// stopStale stops the forwards on retired connections, which lets those close.
func (s *forwardSet) stopStale() {
	for _, f := range s.all() {
		f.stopIf(func(running pool.Forward) bool { return !running.Current() })
	}
}

func (s *forwardSet) remoteSockets() []string {
	var paths []string
	for _, f := range s.all() {
		if f.spec.Remote && f.spec.Listen.Path != "" {
			paths = append(paths, f.spec.Listen.Path)
		}
	}
	return paths
}

// close ends every forward, and waits until their addresses here are free.
func (s *forwardSet) close() {
	var ending sync.WaitGroup
	for _, f := range s.all() {
		ending.Go(func() { f.end(context.Canceled) })
	}
	ending.Wait()
}
