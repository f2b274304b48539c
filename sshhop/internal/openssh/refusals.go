package openssh

import (
	"context"
	"net"
	"strings"
	"time"

	"aid/sshhop/internal/transport"
	"aid/sshhop/terminal"
)

// refusalWait is the most time between ssh closing a connection and its reason being read, in either order.
const refusalWait = 5 * time.Second

// refusals passes on why the host has refused forwarded connections. ssh only closes such
// a connection, and prints the reason without naming the forward. So a reason goes to a
// connection that has just ended with no byte from the host.
type refusals chan string

// hear takes a piece of the master's stderr.
func (r refusals) hear(text string) {
	for line := range strings.Lines(text) {
		if _, reason, ok := strings.Cut(line, ": open failed: "); ok {
			go func() {
				select {
				case r <- terminal.Text(strings.TrimSpace(reason)):
				case <-time.After(refusalWait):
				}
			}()
		}
	}
}

// watch returns a dial whose connections report a refusal to the context that their forward was started with.
func (r refusals) watch(started context.Context, dial func(context.Context) (net.Conn, error)) func(context.Context) (net.Conn, error) {
	report := func() {
		select {
		case reason := <-r:
			transport.ReportForwardFailure(started, reason)
		case <-time.After(refusalWait):
		}
	}
	return func(ctx context.Context) (net.Conn, error) {
		conn, err := dial(ctx)
		if socket, ok := conn.(*net.UnixConn); ok {
			return &watchedConn{halfCloser: socket, onSilentEnd: report}, nil
		}
		return conn, err
	}
}

// halfCloser hides a socket's WriteTo, with which io.Copy would bypass Read.
type halfCloser interface {
	net.Conn
	CloseWrite() error
}

// watchedConn calls onSilentEnd in the background if it ends before its first byte.
type watchedConn struct {
	halfCloser
	onSilentEnd func()
	read        bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.halfCloser.Read(p)
	if !c.read && n == 0 && err != nil {
		go c.onSilentEnd()
	}
	c.read = true
	return n, err
}
