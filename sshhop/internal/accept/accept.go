// Package accept is the accept loop of every listener in sshhop.
package accept

import (
	"errors"
	"io"
	"net"
	"time"
)

// retryAfter gives a shortage, such as of file descriptors, time to pass.
const retryAfter = 100 * time.Millisecond

// Each calls handle with each connection that accept returns, until its listener
// is closed. Any other failure concerns one connection, so the loop goes on.
func Each[C net.Conn](accept func() (C, error), handle func(C)) {
	for {
		switch conn, err := accept(); {
		case err == nil:
			handle(conn)
		case errors.Is(err, net.ErrClosed), errors.Is(err, io.EOF): // x/crypto/ssh's listeners end with EOF
			return
		default:
			time.Sleep(retryAfter)
		}
	}
}
