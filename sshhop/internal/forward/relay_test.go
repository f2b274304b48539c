package forward

import (
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"
)

func TestLimitEndsARelayThatLeadsToItself(t *testing.T) {
	const limit = 5
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var dials atomic.Int64
	dial := func(ctx context.Context) (net.Conn, error) {
		if dials.Add(1) > 10*limit {
			return nil, net.ErrClosed // the limit has failed
		}
		return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	}
	defer Relay(dial, limit, listener)()

	conn, err := dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(conn); err != nil || dials.Load() != 1+limit {
		t.Errorf("it ended with %v after %d connections, want %d", err, dials.Load(), 1+limit)
	}
}
