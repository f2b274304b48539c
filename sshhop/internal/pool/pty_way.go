package pool

import (
	"context"
	"errors"

	"aid/sshhop/internal/transport"
)

// ptyWay is a way to open a session with a pty. A link tries them in order, and
// keeps to the first that works.
//
// Tailscale SSH runs a command through su -c, which takes it away from its
// controlling terminal for good. An interactive login keeps that terminal.
type ptyWay int

const (
	byCommand  ptyWay = iota
	byLogin           // transport.Line is typed to the user's shell
	lastResort        // by command, with whatever terminal that gives
)

// serveAnyWay is serve, with the next way for as long as one gives no whole terminal.
func (p *Pool) serveAnyWay(ctx context.Context, s *slot) error {
	if !s.pty {
		return p.serveAhead(ctx, s, byCommand)
	}
	p.mu.Lock()
	way := s.link.ptyWay
	p.mu.Unlock()
	for {
		err := p.serveAhead(ctx, s, way)
		failure, _ := errors.AsType[*transport.Error](err)
		loginFailed := way == byLogin && failure != nil && failure.Stage == transport.StageShell
		if ctx.Err() != nil || !loginFailed && !errors.Is(err, errDetached) {
			return err
		}
		way++
		p.mu.Lock()
		s.link.ptyWay = max(s.link.ptyWay, way)
		p.mu.Unlock()
	}
}

// open asks the server for the slot's session.
func (s *slot) open(ctx context.Context, way ptyWay, command string) (transport.Session, error) {
	if opener, ok := s.link.conn.(transport.CommandOpener); ok && command != "" {
		return opener.OpenCommand(ctx, s.pty, command)
	}
	opener, ok := s.link.conn.(transport.LoginOpener)
	if way != byLogin || !ok {
		return s.link.conn.Open(ctx, s.pty)
	}
	session, err := opener.OpenLogin(ctx)
	if err == nil {
		typeLine(session)
	}
	return session, err
}
