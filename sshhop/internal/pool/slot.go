package pool

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// slot is a session and its place on a link. It can be closed at any stage.
type slot struct {
	transport.Session // set once ready

	purpose
	link  *link
	nonce shell.Nonce
	born  time.Time

	// probing means that a probe's head start has run. unread is the output that came with its greeting.
	probing bool
	unread  []byte

	// These are the slot's steps, in order.
	queued, opened, ready, started, ended *outcome
	status                                int

	close func()
}

// purpose is what a slot is for.
type purpose struct {
	pty bool
	// rival is the probe that the slot's launch waits for, or nil.
	rival *probe
	// headStart gives a command that saves a round trip over transport.Line. It may be nil.
	headStart func(shell.Nonce) string
	// library is sent as soon as the sh waits. libraryIDs identifies its pieces.
	library    library
	libraryIDs []string
}

// forLaunch is the purpose of a slot that a launch waits for. A spare gets no head
// start, since it has the time, and so needs no stty.
func forLaunch(pty bool, rival *probe) purpose {
	if pty {
		return purpose{pty: true, rival: rival, headStart: shell.PtyHeadStart}
	}
	return purpose{rival: rival}
}

// start fills a reserved slot in the background. If the server refuses the session,
// it tries once more after the probe rival, if any, has given up its own.
func (p *Pool) start(l *link, use purpose) *slot {
	ctx, cancel := context.WithCancel(context.Background())
	s := &slot{
		purpose: use, link: l, nonce: shell.NewNonce(), born: time.Now(),
		queued: newOutcome(), opened: newOutcome(), ready: newOutcome(), started: newOutcome(), ended: newOutcome(),
	}
	var running sync.WaitGroup
	s.close = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() {
		defer p.releaseSlot(l)
		err := p.serveAnyWay(ctx, s)
		if errors.Is(err, transport.ErrFull) {
			awaitRoom(ctx, s.rival)
			err = p.serveAnyWay(ctx, s)
		}
		if errors.Is(err, transport.ErrFull) {
			err = p.learnLimit(l)
		}
		s.opened.set(err)
		s.ready.set(err)
		s.ended.set(transport.ErrLost)
	})
	return s
}

// serve holds a session from its opening until the slot is closed. command is a head start, or "".
func (p *Pool) serve(ctx context.Context, s *slot, way ptyWay, command string) error {
	starting, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	session, err := s.open(transport.OnQueued(starting, func() { s.queued.set(nil) }), way, command)
	s.queued.set(nil)
	if err != nil {
		if s.link.ended() || starting.Err() != nil {
			return transport.ErrLost
		}
		return err
	}
	p.countOpen(s.link, +1)
	defer p.countOpen(s.link, -1)
	defer session.Close()
	s.opened.set(nil)

	wait := sync.OnceValues(session.Wait)
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_, _ = wait()
	}()
	if err := s.greet(starting, session, wait, command != ""); err != nil && (way != lastResort || !errors.Is(err, errDetached)) {
		return err
	}
	if len(s.library) > 0 {
		_, _ = io.WriteString(session, shell.Library(s.library)) // a failure ends the session too
	}
	s.Session = session
	s.ready.set(nil)

	select {
	case <-exited:
		s.status, err = wait()
		s.ended.set(err)
		<-ctx.Done() // its output is still being read
	case <-ctx.Done():
	}
	return nil
}

// awaitRoom gives the server time to free a session that has just ended.
func awaitRoom(ctx context.Context, rival *probe) {
	if rival != nil {
		select {
		case <-rival.done.known:
		case <-ctx.Done():
		}
	}
	select {
	case <-time.After(freeWait):
	case <-ctx.Done():
	}
}

func (p *Pool) countOpen(l *link, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.open, l.served = l.open+change, true
}

// learnLimit lowers the limit of l to the sessions that it had when the server
// refused another. A second refusal on an empty link means that none is allowed, unless
// the link has had one: the system's ssh can leave a closed session open on the server.
// A link with another slot is not empty: that one's session may not be counted yet.
func (p *Pool) learnLimit(l *link) error {
	p.mu.Lock()
	noneLeft, served := l.open == 0 && l.limit == 1 && l.used == 1, l.served
	l.limit = max(min(l.open, l.limit), 1)
	p.mu.Unlock()
	switch {
	case noneLeft && !served:
		return transport.Fail(transport.StageShell, "the server allows no session").
			WithHint("check MaxSessions in the server's sshd_config")
	case noneLeft:
		p.retire(l)
	}
	return errAgain
}

func (s *slot) Wait() (int, error) {
	<-s.ended.known
	if s.ended.err != nil {
		return 0, s.ended.err
	}
	return s.status, nil
}

func (s *slot) Close() error {
	s.close()
	return nil
}
