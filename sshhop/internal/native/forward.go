package native

import (
	"context"
	"errors"
	"net"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/transport"
	"aid/sshhop/terminal"
)

func (c *conn) Forward(ctx context.Context, f transport.Forward) (stop func(), err error) {
	switch {
	case c.suspect:
		err = transport.Fail(transport.StageForward, "nothing is forwarded to a host whose key is wrong").
			WithHint("mend the host's entry in known_hosts")
	case f.Remote:
		stop, err = c.forwardRemote(ctx, f)
	default:
		network, target := forward.Address(f.Target)
		stop, err = forward.Serve(ctx, f.Listen, f.MaxConnections, func(dialing context.Context) (net.Conn, error) {
			far, err := c.client.DialContext(dialing, network, target)
			if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
				transport.ReportForwardFailure(ctx, refusal.Reason.String()+": "+terminal.Text(refusal.Message))
			}
			return far, err
		})
	}
	if err != nil {
		return nil, err
	}
	return c.forwards.Add(stop)
}

func (c *conn) forwardRemote(ctx context.Context, f transport.Forward) (stop func(), err error) {
	listener, err := detached(ctx, func() (net.Listener, error) {
		c.awaitCancels()
		return c.client.Listen(forward.Address(f.Listen))
	})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case c.broken():
		return nil, transport.ErrLost
	default:
		return nil, forward.Refused(f)
	}
	cut := forward.Relay(forward.Dialer(ctx, f.Target), f.MaxConnections, listener)
	return func() {
		cut()
		c.cancel(listener)
	}, nil
}

// cancel asks the host to stop listening, and does not wait for its answer.
func (c *conn) cancel(listener net.Listener) {
	answered := make(chan struct{})
	earlier := c.lastCancel.Swap(&answered)
	go func() {
		defer close(answered)
		_ = listener.Close() // fails only with the connection
		if earlier != nil {
			<-*earlier
		}
	}()
}

// awaitCancels waits for the answer to every cancel so far, so that a new
// forward cannot overtake the end of one that had the same address.
func (c *conn) awaitCancels() {
	if answered := c.lastCancel.Load(); answered != nil {
		<-*answered
	}
}
