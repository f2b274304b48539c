package keeper

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"aid/sshhop/internal/pool"
)

// A launch that is suspended as it starts a keeper holds the lock, and a socket that nobody serves.
func TestOpenGivesUpOnASuspendedStart(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("/tmp", "dl") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	client := Client{Socket: dir + "/keeper"}
	unlock, err1 := lock(t.Context(), client.Socket)
	listener, err2 := net.ListenUnix("unix", &net.UnixAddr{Name: client.Socket, Net: "unix"})
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	defer unlock()
	defer listener.Close()

	if _, err := client.Open(t.Context(), pool.Request{}); !errors.Is(err, ErrUnavailable) {
		t.Fatalf("got %v, want ErrUnavailable", err)
	}
	tries := 0
	for ; ; tries++ {
		_ = listener.SetDeadline(time.Now().Add(time.Second))
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		conn.Close()
	}
	if tries != 1 {
		t.Errorf("it waited for that keeper %d times", tries)
	}
}
