package forward

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"aid/sshhop/internal/transport"
)

// A probe that connects would take a full backlog on macOS for a stale socket, so none may arrive.
func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	at := transport.Endpoint{Path: "socket"}
	live, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	file := os.NewFile(uintptr(live), "live")
	defer file.Close()
	if err := errors.Join(syscall.Bind(live, &syscall.SockaddrUnix{Name: at.Path}), syscall.Listen(live, 1), syscall.SetNonblock(live, true)); err != nil {
		t.Fatal(err)
	}
	if _, err := Listen(t.Context(), at); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("on a live socket: got %v", err)
	}
	if _, _, err := syscall.Accept(live); !errors.Is(err, syscall.EAGAIN) {
		t.Errorf("the probe connected to it: Accept gave %v", err)
	}

	_ = file.Close()
	listeners, err := Listen(t.Context(), at)
	if err != nil {
		t.Fatalf("on a stale socket: got %v", err)
	}
	_ = listeners[0].Close()
}
