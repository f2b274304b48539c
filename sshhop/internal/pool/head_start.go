package pool

import (
	"context"
	"errors"

	"aid/sshhop/internal/transport"
)

// errRejected means that a session ended before its head start had run. The login shell
// may be unable to read that command, or a forced command may allow only transport.Line.
var errRejected = errors.New("the host rejected the command")

// serveAhead is serve, with the slot's head start if the link takes it. After a
// rejection it starts again with transport.Line, and the link keeps to that.
func (p *Pool) serveAhead(ctx context.Context, s *slot, way ptyWay) error {
	err := p.serve(ctx, s, way, p.headStart(s, way))
	if !errors.Is(err, errRejected) {
		return err
	}
	p.mu.Lock()
	s.link.onlyLine = true
	p.mu.Unlock()
	return p.serve(ctx, s, way, "")
}

// headStart returns the command to open s with, or "" for transport.Line.
func (p *Pool) headStart(s *slot, way ptyWay) string {
	p.mu.Lock()
	onlyLine := s.link.onlyLine
	p.mu.Unlock()
	opener, ok := s.link.conn.(transport.CommandOpener)
	if !ok || onlyLine || s.headStart == nil || way != byCommand {
		return ""
	}
	if command := s.headStart(s.nonce); opener.Takes(command) {
		return command
	}
	return ""
}
