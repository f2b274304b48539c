package forward

import (
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"

	"aid/sshhop/internal/accept"
	"aid/sshhop/internal/transport"
)

// Relay joins each connection that the listeners accept to one that dial makes.
// cut closes those connections, and any that come later. Closing the listeners
// is left to the caller, since for one on the host that takes a round trip.
// Unless limit is 0, a connection is closed at once if that many are open.
func Relay(dial func(context.Context) (net.Conn, error), limit int, listeners ...net.Listener) (cut func()) {
	ctx, cut := context.WithCancel(context.Background())
	var open atomic.Int64
	join := func(near net.Conn) {
		defer open.Add(-1)
		if count := open.Add(1); limit > 0 && count > int64(limit) {
			_ = near.Close()
			return
		}
		defer context.AfterFunc(ctx, func() { _ = near.Close() })()
		far, err := dial(ctx)
		if err != nil {
			_ = near.Close()
			return
		}
		defer context.AfterFunc(ctx, func() { _ = far.Close() })()
		splice(near, far)
	}
	for _, listener := range listeners {
		go accept.Each(listener.Accept, func(near net.Conn) { go join(near) })
	}
	return cut
}

// Serve listens on this machine, and relays each connection to one that dial
// makes. stop frees the address and closes the connections. limit is as for Relay.
func Serve(ctx context.Context, at transport.Endpoint, limit int, dial func(context.Context) (net.Conn, error)) (stop func(), err error) {
	listeners, err := Listen(ctx, at)
	if err != nil {
		return nil, err
	}
	cut := Relay(dial, limit, listeners...)
	return func() {
		cut()
		for _, listener := range listeners {
			_ = listener.Close()
		}
	}, nil
}

// Dialer returns a function that connects to an address on this machine's side. It
// reports each failure to the context that the forward was started with.
func Dialer(started context.Context, to transport.Endpoint) func(context.Context) (net.Conn, error) {
	network, address := Address(to)
	return func(ctx context.Context) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if failure, ok := errors.AsType[*net.OpError](err); ok && ctx.Err() == nil {
			transport.ReportForwardFailure(started, failure.Err.Error())
		}
		return conn, err
	}
}

// splice copies both ways, passing on each EOF, and then closes both ends.
func splice(a, b io.ReadWriteCloser) {
	done := make(chan struct{})
	pass := func(to, from io.ReadWriteCloser) {
		_, err := io.Copy(to, from)
		if err != nil || !closeWrite(to) {
			_ = to.Close()
		}
	}
	go func() {
		pass(a, b)
		close(done)
	}()
	pass(b, a)
	<-done
	_, _ = a.Close(), b.Close()
}

// closeWrite passes on an EOF, and reports whether the stream is still to be read. macOS gives
// ENOTCONN once the peer has closed, even while its last bytes are unread.
func closeWrite(stream io.Writer) bool {
	half, ok := stream.(interface{ CloseWrite() error })
	if !ok {
		return false
	}
	err := half.CloseWrite()
	return err == nil || errors.Is(err, syscall.ENOTCONN)
}
