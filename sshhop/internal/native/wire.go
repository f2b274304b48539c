package native

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"aid/sshhop/environ"
	"aid/sshhop/internal/carrier"
	"aid/sshhop/internal/pulse"
	"aid/sshhop/internal/rawio"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// wire is the byte stream under one SSH connection. It notes signs of life and death.
type wire struct {
	net.Conn // nil: x/crypto/ssh needs no more than the methods below
	r        io.Reader
	w        io.Writer
	hangUp   func()

	// proxy is the process at the other end, if any, and name is what to call it.
	proxy *carrier.Process
	name  string

	spoke, broken atomic.Bool
	// cut means that it broke before this side closed it.
	cut   atomic.Bool
	pulse pulse.Pulse
}

func newWire(r io.Reader, w io.Writer, hangUp func()) *wire {
	// x/crypto reads 4 KiB and then the rest of each packet.
	return &wire{r: bufio.NewReaderSize(r, 256<<10), w: w, hangUp: sync.OnceFunc(hangUp)}
}

func tcpWire(socket *net.TCPConn) *wire {
	stream := rawio.Wrap(socket)
	return newWire(&eagerReader{socket: socket, stream: stream, left: 64}, stream, func() {
		_ = socket.SetLinger(0) // keys typed into a dead link must not arrive when it comes back
		_ = socket.Close()
	})
}

// eagerReader acknowledges its first reads at once. Until a session starts, sshd
// leaves Nagle's algorithm on, and a delayed acknowledgement stalls it for 40 ms.
type eagerReader struct {
	socket *net.TCPConn
	stream io.Reader
	left   int
}

func (r *eagerReader) Read(p []byte) (int, error) {
	if r.left > 0 {
		r.left--
		defer quickAck(r.socket)
	}
	return r.stream.Read(p)
}

// proxy starts argv and makes a wire of its stdin and stdout.
func (d *Dialer) proxy(argv []string, name string) (*wire, error) {
	d.Step("starting " + name)
	fail := func(err error) error {
		return transport.Fail(transport.StageNetwork, "cannot start %s: %w", name, err).WithHint("check that it is installed")
	}
	path := environ.LookPath(d.Environ, argv[0])
	if path == "" {
		return nil, fail(os.ErrNotExist)
	}
	stdin, w, err := os.Pipe()
	if err != nil {
		return nil, fail(err)
	}
	defer stdin.Close()
	r, stdout, err := os.Pipe()
	if err != nil {
		_ = w.Close()
		return nil, fail(err)
	}
	defer stdout.Close()
	p, err := carrier.Start(carrier.Spec{
		Argv: append([]string{path}, argv[1:]...), Env: d.Environ, Dir: d.Dir,
		Stdin: stdin, Stdout: stdout, Terminal: d.ProxyTerminal,
	})
	if err != nil {
		_, _ = r.Close(), w.Close()
		return nil, fail(err)
	}
	out := newWire(r, w, func() { _, _ = w.Close(), r.Close() })
	out.proxy, out.name = p, name
	return out, nil
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if err != nil && !w.broken.Swap(true) {
		w.cut.Store(true)
	}
	if n > 0 {
		w.spoke.Store(true)
		w.pulse.Beat()
	}
	return n, err
}

func (w *wire) Write(p []byte) (int, error) {
	n, err := w.w.Write(p)
	if err != nil && !w.broken.Load() {
		w.cut.Store(true)
	}
	return n, err
}

func (w *wire) RemoteAddr() net.Addr { return &net.TCPAddr{} }
func (w *wire) LocalAddr() net.Addr  { return &net.TCPAddr{} }

func (w *wire) Close() error {
	w.broken.Store(true)
	w.hangUp()
	return nil
}

// explain words a handshake that failed for no reason of the protocol's.
func (w *wire) explain(ctx context.Context, h *sshconfig.Host, err error) error {
	why := cause(ctx, err)
	if w.proxy == nil {
		if w.spoke.Load() {
			return transport.Fail(transport.StageNetwork, "the SSH handshake with %s failed: %v", h.Address(), why).
				WithHint(checkHost)
		}
		return transport.Fail(transport.StageNetwork, "%s accepted the connection but said nothing: %v", h.Address(), why).
			WithHint(checkHost)
	}
	var said string
	if lines := w.proxy.LastWords(); len(lines) > 0 {
		said = ": " + strings.Join(lines[max(0, len(lines)-3):], "; ")
	}
	const hint = "run that command by hand: it should print a line that starts with SSH-2.0"
	if ctx.Err() == nil && !w.spoke.Load() {
		return transport.Fail(transport.StageProxy, "%s ended before the server spoke%s", w.name, said).WithHint(hint)
	}
	return transport.Fail(transport.StageNetwork, "no SSH handshake through %s: %v%s", w.name, why, said).WithHint(hint)
}
