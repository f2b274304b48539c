package keeper

import (
	"context"
	"sync"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
)

// Each forward has a conversation of its own, and lasts as long as that does.
// So it ends with a launch that is killed, and no other launch can name it.

// forwardRequest is the body of msgForward.
type forwardRequest struct {
	Link    pool.LinkID
	Forward transport.Forward
}

// Forward is pool.Forward, done by the keeper that has the connection.
func (c *Client) Forward(ctx context.Context, link pool.LinkID, f transport.Forward) (pool.Forward, error) {
	conn, err := dial(c.Socket)
	if err != nil {
		return nil, transport.ErrLost
	}
	p := newPeer(conn)
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, _ = conn.Write([]byte{opForward}) // a failure shows at the next read
	p.send(msgForward, encodeForward(forwardRequest{Link: link, Forward: f}))
	kind, body, err := p.receiveInTime()
	for err == nil && (kind == msgBeat || kind == msgUnreached) {
		kind, body, err = p.receiveInTime()
	}
	switch {
	case !stop():
		return nil, ctx.Err()
	case err == nil && kind == msgOpened:
		kept := &keptForward{peer: p, current: make(chan bool, 1), over: make(chan struct{})}
		go kept.listen(ctx)
		return kept, nil
	}
	_ = conn.Close()
	if err == nil && kind == msgFailure {
		return nil, new(fromJSON[transport.Error](body))
	}
	return nil, transport.ErrLost
}

// keptForward is a pool.Forward that runs in the keeper.
type keptForward struct {
	peer    *peer
	asking  sync.Mutex    // allows one msgCheck at a time
	current chan bool     // the answer to it
	over    chan struct{} // closed once the keeper has hung up
}

func (f *keptForward) listen(started context.Context) {
	defer close(f.over)
	for {
		switch kind, body, err := f.peer.receive(); {
		case err != nil:
			return
		case kind == msgUnreached:
			transport.ReportForwardFailure(started, string(body))
		case kind != msgBeat:
			offer(f.current, kind == msgCurrent)
		}
	}
}

func (f *keptForward) Lost() <-chan struct{} { return f.over }

func (f *keptForward) Current() bool {
	f.asking.Lock()
	defer f.asking.Unlock()
	f.peer.send(msgCheck, nil)
	select {
	case current := <-f.current:
		return current
	case <-f.over:
	case <-time.After(frozenAfter):
	}
	return false
}

// Close waits for the keeper to hang up, which it does once the address is free.
func (f *keptForward) Close() {
	_ = f.peer.conn.CloseWrite()
	select {
	case <-f.over:
	case <-time.After(frozenAfter):
	}
	_ = f.peer.conn.Close()
}

// serveForward is the keeper's side of one opForward conversation.
func (s *server) serveForward(ctx context.Context, launch *peer) {
	kind, body, err := launch.receive()
	p, _ := s.current()
	if err != nil || kind != msgForward || p == nil {
		return
	}
	connected, hangUp := context.WithCancel(ctx)
	defer hangUp()
	checks := make(chan bool, 1)
	go func() {
		defer hangUp()
		for {
			if _, _, err := launch.receive(); err != nil {
				return
			}
			offer(checks, true)
		}
	}()

	req := decodeForward(body)
	stopBeating := launch.beat()
	reporting := transport.OnForwardFailure(connected, func(reason string) { launch.send(msgUnreached, []byte(reason)) })
	f, err := p.Forward(reporting, req.Link, req.Forward)
	stopBeating()
	if err != nil {
		launch.sendFailure(err)
		return
	}
	defer f.Close()
	launch.send(msgOpened, nil)
	for {
		select {
		case <-checks:
			answer := msgRetired
			if f.Current() {
				answer = msgCurrent
			}
			launch.send(answer, nil)
		case <-f.Lost():
			return
		case <-connected.Done():
			return
		}
	}
}
