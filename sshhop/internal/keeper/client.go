package keeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
)

// ErrUnavailable means that no keeper could be had. Nothing was sent.
var ErrUnavailable = errors.New("no keeper")

// Client is a launch's way to its keeper.
type Client struct {
	Socket string
	// JoinOnly keeps Open from starting a keeper.
	JoinOnly bool
	Options  pool.Options
	// Recipe is called for each new connection.
	Recipe func() Recipe
	// MayDial can forbid a new connection.
	MayDial func(context.Context) error
	Ask     transport.Asker
	Step    func(string)
}

// Open is pool.Open, done by the keeper. It starts one if need be, and if it may.
func (c *Client) Open(ctx context.Context, req pool.Request) (sh *pool.Session, err error) {
	// A keeper that is just leaving hangs up on those in its queue.
	for range 3 {
		if sh, err = c.open(ctx, req); !errors.Is(err, ErrUnavailable) || errors.Is(err, errLocked) {
			break
		}
	}
	return sh, err
}

func (c *Client) open(ctx context.Context, req pool.Request) (*pool.Session, error) {
	conn, dialled, err := c.connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	s := &session{peer: newPeer(conn)}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	info, err := c.converse(ctx, s, req)
	if !stop() {
		err = ctx.Err()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		if failure := replaceFrozen(ctx, c.Socket, dialled); failure != nil {
			err = fmt.Errorf("%w: %w", ErrUnavailable, failure)
		}
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	if req.Watch && req.Pty {
		s.onFrozen = func() { _ = replaceFrozen(context.WithoutCancel(ctx), c.Socket, dialled) } // the next launch tries again
	}
	s.wait = sync.OnceValues(s.readEnd)
	learn := func(piece string) { s.peer.send(msgLearn, []byte(piece)) }
	started := func() {
		if req.Watch { // no other session needs the message
			s.peer.send(msgStarted, nil)
		}
	}
	return &pool.Session{Session: s, Info: info, Learn: learn, Started: started}, nil
}

func (c *Client) converse(ctx context.Context, s *session, req pool.Request) (info pool.Info, err error) {
	if s.pipes, err = sendOpen(s.peer.conn); err != nil {
		return info, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	s.peer.send(msgOpen, toBinary(openRequest{Request: req, Options: c.Options}))
	for {
		kind, body, err := s.peer.receiveInTime()
		if err != nil {
			return info, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		switch kind {
		case msgOpened:
			return decodeInfo(body), nil
		case msgFailure:
			return info, new(fromJSON[transport.Error](body))
		case msgLost:
			return info, transport.ErrLost
		case msgNeedRecipe:
			if err := c.MayDial(ctx); err != nil {
				return info, err
			}
			s.peer.send(msgRecipe, toJSON(c.Recipe()))
		case msgQuestion:
			c.answer(ctx, s.peer, fromJSON[transport.Question](body))
		case msgSlowLogin:
			pool.ReportSlowLogin(ctx)
		case msgStep:
			c.Step(string(body))
		}
	}
}

func (c *Client) answer(ctx context.Context, p *peer, q transport.Question) {
	switch text, err := c.Ask(ctx, q); {
	case q.Kind == transport.Notice:
	case err != nil:
		p.send(msgNoAnswer, nil)
	default:
		p.send(msgAnswer, []byte(text))
	}
}

// Lend is pool.Lend, done by the keeper that is running. It waits for no answer.
func (c *Client) Lend(script string) {
	conn, err := dial(c.Socket)
	if err != nil {
		return // its connections have gone with it
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(frozenAfter))
	_, _ = conn.Write([]byte{opLend})
	newPeer(conn).send(msgLend, []byte(script))
}

// session is a transport.Session whose far end is in the keeper.
type session struct {
	peer  *peer
	pipes pipes
	wait  func() (int, error)
	// onFrozen is set if the keeper beats throughout the session, and is called if it stops.
	onFrozen func()
}

func (s *session) Write(p []byte) (int, error) { return s.pipes.stdin.Write(p) }
func (s *session) CloseWrite() error           { return s.pipes.stdin.Close() }
func (s *session) Stdout() io.Reader           { return s.pipes.stdout }
func (s *session) Stderr() io.Reader           { return s.pipes.stderr }
func (s *session) Wait() (int, error)          { return s.wait() }

func (s *session) Resize(size transport.Size) error {
	s.peer.send(msgResize, toBinary(size))
	return nil
}

func (s *session) readEnd() (int, error) {
	for {
		switch kind, body, err := s.receive(); {
		case err != nil, kind == msgLost:
			return 0, transport.ErrLost
		case kind == msgExit:
			return int(body[0]), nil
		}
	}
}

// receive returns the keeper's next message. It fails if a keeper that should beat is frozen.
func (s *session) receive() (kind, []byte, error) {
	if s.onFrozen == nil {
		return s.peer.receive()
	}
	// Wait twice, since the first wait also runs out if it was this process that was stopped.
	for range 2 {
		if kind, body, err := s.peer.receiveInTime(); !errors.Is(err, os.ErrDeadlineExceeded) {
			return kind, body, err
		}
	}
	s.onFrozen()
	return 0, nil, os.ErrDeadlineExceeded
}

// Close says goodbye, since a bare hang-up tells the keeper that this process was killed.
func (s *session) Close() error {
	s.peer.send(msgGoodbye, nil)
	err := s.peer.conn.Close()
	s.pipes.close()
	return err
}

// Retire has the keeper on socket close its connections, each as soon as no
// launch uses it. It returns how many launches still run.
func Retire(ctx context.Context, socket string) (running int) {
	unlock, _ := lock(ctx, socket)
	conn, err := dial(socket)
	if err != nil {
		_ = os.Remove(socket) // its keeper was killed
	}
	unlock()
	if err != nil {
		return 0
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(retireWait))
	_, _ = conn.Write([]byte{opRetire})
	reply := make([]byte, 1)
	if _, _ = conn.Read(reply); reply[0] == 0 {
		_, _ = conn.Read(make([]byte, 1)) // returns at its exit
	}
	return int(reply[0])
}
