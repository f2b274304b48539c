package link

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

// dialEcho connects through a new link to a server that echoes.
func dialEcho(t *testing.T) (*Link, net.Conn) {
	t.Helper()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	go func() {
		if conn, err := server.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.Copy(conn, conn)
		}
	}()
	l, err := Start(server.Addr().String)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	conn, err := net.Dial("tcp", l.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return l, conn
}

func echo(conn net.Conn) error {
	_, err := conn.Write([]byte{0})
	if err == nil {
		_, err = conn.Read([]byte{0})
	}
	return err
}

func TestRoundTripsAreCountedAndLimited(t *testing.T) {
	l, conn := dialEcho(t)
	err := echo(conn)
	l.Settle(0)
	l.Allow(2)
	if err := errors.Join(err, echo(conn), echo(conn)); err != nil || l.RoundTrips() != 2 {
		t.Fatalf("%d round trips, error %v; want 2", l.RoundTrips(), err)
	}

	_ = conn.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if err := echo(conn); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("a third round trip ended with %v", err)
	}
	_ = conn.SetReadDeadline(time.Time{})
	l.Up()
	if _, err := conn.Read([]byte{0}); err != nil || l.RoundTrips() != 3 {
		t.Fatalf("after Up: %d round trips, error %v; want 3", l.RoundTrips(), err)
	}
}
