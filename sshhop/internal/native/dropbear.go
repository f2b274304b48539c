package native

import (
	"bytes"
	"context"

	"aid/sshhop/internal/transport"
)

// dropbearTries bounds how often one session is opened on dropbear.
const dropbearTries = 4

// dropbearConn works around a fault of dropbear 2022.83: when any command of the
// connection ends, it also closes each channel that has not started its own yet.
type dropbearConn struct{ *conn }

// forServer adds to c what its server needs.
func forServer(c *conn) transport.Conn {
	if bytes.HasPrefix(c.client.ServerVersion(), []byte("SSH-2.0-dropbear")) {
		return dropbearConn{c}
	}
	return c
}

// Open opens a session again if it was closed at once. That is safe, since no
// command of the user's has been sent on it.
func (c dropbearConn) Open(ctx context.Context, pty bool) (transport.Session, error) {
	for try := 1; ; try++ {
		opened, err := c.conn.Open(ctx, pty)
		if s, ok := opened.(*session); !ok || try == dropbearTries || !s.closedByServer() {
			return opened, err
		}
		_ = opened.Close()
	}
}

// closedByServer takes no round trip: a request on a closed channel fails here.
func (s *session) closedByServer() bool {
	_, err := s.SendRequest("keepalive@openssh.com", false, nil)
	return err != nil
}
