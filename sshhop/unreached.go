package sshhop

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aid/sshhop/internal/carrier"
	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/transport"
)

// This file has the forwarded connections that do not reach their target.

// ErrForwardForbidden is the cause of the error for a connection that the server's settings forbid.
var ErrForwardForbidden = errors.New("forbids it")

// maxReasons bounds the lines that a host can cause for one forward.
const maxReasons = 4

// oncePerReason words each new reason for tell, which may be nil. A browser makes many
// connections, and a line for each would bury the command's screen.
func oncePerReason(host string, tell func(error)) func(reason string) {
	var mu sync.Mutex // protects told
	var told []string
	return func(reason string) {
		mu.Lock()
		defer mu.Unlock()
		if tell == nil || len(told) == maxReasons || slices.Contains(told, reason) {
			return
		}
		told = append(told, reason)
		if strings.HasPrefix(reason, transport.Prohibited) {
			tell(fmt.Errorf("%s %w (%s); see AllowTcpForwarding and PermitOpen there", host, ErrForwardForbidden, transport.Prohibited))
		} else {
			tell(fmt.Errorf("%.200s", strings.ToLower(reason)))
		}
	}
}

// warnUnreached is oncePerReason for a forward that the user has asked for.
func warnUnreached(dest Destination, f transport.Forward, warn func(string)) func(reason string) {
	_, from := forward.Address(f.Listen)
	_, to := forward.Address(f.Target)
	return oncePerReason(dest.name(), func(err error) { warn("cannot forward " + from + " to " + to + ": " + err.Error()) })
}

// ForwardsAllowed reports whether the server takes local forwards. It asks for a name that
// is too long for any resolver, so the server connects to nothing, and says why not.
func (h *Hop) ForwardsAllowed(ctx context.Context) (bool, error) {
	if h.dest.Local || h.conn.route.Master != "" {
		return false, errors.ErrUnsupported
	}
	dir, err := carrier.SocketDir(h.opts.RunDir)
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, replyWait)
	defer cancel()
	socket, reasons := filepath.Join(dir, "check"), make(chan error, maxReasons)
	f, err := h.Forward(ctx, Forward{Spec: socket + ":" + strings.Repeat("x", 64) + ".invalid:1", Unreached: func(err error) { reasons <- err }})
	if err != nil {
		return false, err
	}
	defer f.end(context.Canceled)
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	select {
	case reason := <-reasons:
		return !errors.Is(reason, ErrForwardForbidden), nil
	case <-ctx.Done():
		return false, errNoAnswer
	}
}
