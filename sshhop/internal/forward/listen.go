package forward

import (
	"context"
	"errors"
	"net"
	"os"
	"syscall"

	"aid/sshhop/internal/transport"
)

// Listen listens on this machine. Closing a socket's listener removes its file.
func Listen(ctx context.Context, at transport.Endpoint) ([]net.Listener, error) {
	listeners, err := listen(ctx, at)
	if err != nil {
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			err = errno
		}
		_, address := Address(at)
		return nil, transport.Fail(transport.StageForward, "cannot listen on %s: %w", address, err).
			WithHint("free it, or choose another port or path")
	}
	return listeners, nil
}

// Refused is the error for a remote end that the host would not open.
func Refused(f transport.Forward) error {
	_, address := Address(f.Listen)
	hint := "check that it is free there, and that the host's sshd allows forwarding"
	return transport.Fail(transport.StageForward, "the host refused to listen on %s", address).WithHint(hint)
}

func listen(ctx context.Context, e transport.Endpoint) ([]net.Listener, error) {
	if e.Path != "" {
		l, err := listenSocket(ctx, e.Path)
		return []net.Listener{l}, err
	}
	hosts := []string{e.Host}
	if e.Host == "localhost" {
		hosts = []string{"127.0.0.1", "::1"}
	}
	var listeners []net.Listener
	for i, host := range hosts {
		network, address := Address(transport.Endpoint{Host: host, Port: e.Port})
		l, err := new(net.ListenConfig).Listen(ctx, network, address)
		if err == nil {
			listeners = append(listeners, l)
		} else if i == 0 { // not every machine has IPv6
			return nil, err
		}
	}
	return listeners, nil
}

func listenSocket(ctx context.Context, path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
		// A datagram socket is refused only if nobody has the path. On macOS a stream is also refused by a full backlog.
		conn, err := new(net.Dialer).DialContext(ctx, "unixgram", path)
		if err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if this fails, so does the bind
		}
	}
	// Linux gives the file the socket's mode, which leaves no gap before the chmod.
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = syscall.Fchmod(int(fd), 0o600) })
	}}
	l, err := config.Listen(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}
