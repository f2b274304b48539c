package openssh

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/transport"
)

func (c *conn) Forward(ctx context.Context, f transport.Forward) (stop func(), err error) {
	// A borrowed master outlives a killed dl. It must be left with the forward as
	// the user spelt it, so that the next launch can ask for the same one.
	if socks := f.Target == (transport.Endpoint{}); socks || c.master == nil {
		stop, err = c.forwardDirectly(ctx, f)
	} else {
		stop, err = c.forwardThroughRelay(ctx, f)
	}
	if err != nil {
		return nil, err
	}
	return c.forwards.Add(stop)
}

// forwardThroughRelay puts a private socket between ssh and this machine's end
// of f. When ssh cancels a forward it keeps that forward's connections open, and
// on a shared master they would outlive their launch. The relay closes them.
func (c *conn) forwardThroughRelay(ctx context.Context, f transport.Forward) (stop func(), err error) {
	private := c.privateSocket(f)
	ordered, from, dial := f, f.Listen, c.refusals.watch(ctx, forward.Dialer(ctx, private))
	if f.Remote {
		ordered.Target, from, dial = private, private, forward.Dialer(ctx, f.Target)
	} else {
		ordered.Listen = private
	}
	stopRelay, err := forward.Serve(ctx, from, f.MaxConnections, dial)
	if err != nil && f.Remote { // another forward has that address
		return nil, forward.Refused(f)
	} else if err != nil {
		return nil, err
	}
	if err := c.request(ctx, ordered, f); err != nil {
		stopRelay()
		return nil, err
	}
	return func() {
		stopRelay()
		c.cancel(ordered)
	}, nil
}

// privateSocket names the socket of f's relay after the address that f listens
// on. ssh remembers the target of a remote forward that the host refused, and
// sends the connections of a later one on that address there. With one name for
// each address, they still reach the forward that owns it now.
func (c *conn) privateSocket(f transport.Forward) transport.Endpoint {
	_, address := forward.Address(f.Listen)
	sum := sha256.Sum256([]byte(forward.Flag(f) + address))
	return transport.Endpoint{Path: filepath.Join(c.dir, hex.EncodeToString(sum[:8]))}
}

// forwardDirectly leaves both ends of f to ssh.
func (c *conn) forwardDirectly(ctx context.Context, f transport.Forward) (stop func(), err error) {
	if !f.Remote {
		// ssh would trip over a stale socket, and be content with ::1 where 127.0.0.1 is taken.
		listeners, err := forward.Listen(ctx, f.Listen)
		if err != nil {
			return nil, err
		}
		for _, l := range listeners {
			_ = l.Close()
		}
	}
	if err := c.request(ctx, f, f); err != nil {
		return nil, err
	}
	if !f.Remote && f.Listen.Path != "" {
		_ = os.Chmod(f.Listen.Path, 0o600) // a borrowed master has a mask of its own
	}
	return func() { c.cancel(f) }, nil
}

// request has the master start f. A refusal names shown, which the user asked for.
func (c *conn) request(ctx context.Context, f, shown transport.Forward) error {
	if c.order(ctx, "forward", f) == nil {
		return nil
	}
	if ctx.Err() != nil {
		c.cancel(f) // the master may have heard the request
		return ctx.Err()
	}
	if _, err := c.control.check(); err != nil {
		return err
	}
	return forward.Refused(shown)
}

// cancel has the master end f, unless that master is about to be stopped.
func (c *conn) cancel(f transport.Forward) {
	c.mu.Lock()
	stopping := c.closed && c.master != nil
	c.mu.Unlock()
	if !stopping {
		ctx, cancel := context.WithTimeout(context.Background(), cancelWait)
		defer cancel()
		_ = c.order(ctx, "cancel", f) // fails only if the master has gone
	}
	if !f.Remote && f.Listen.Path != "" {
		_ = os.Remove(f.Listen.Path)
	}
}

func (c *conn) order(ctx context.Context, verb string, f transport.Forward) error {
	return c.client(ctx, []string{"-O", verb, forward.Flag(f), forward.Spec(f)}).Run()
}
