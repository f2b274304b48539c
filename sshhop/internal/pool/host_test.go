package pool

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// roundTrip is what every exchange with a fakeHost takes.
const roundTrip = 100 * time.Millisecond

// fakeHost is a server in memory, so that a test can run on synctest's clock.
type fakeHost struct {
	*Pool
	t *testing.T
	// maxSessions is sshd's setting. loginTime is how long the start-up files take.
	maxSessions int
	loginTime   time.Duration

	dials, probes, opened atomic.Int64

	mu    sync.Mutex // protects conns
	conns []*fakeConn
}

// withHost runs test in a bubble. A goroutine that outlives the pool fails it.
func withHost(t *testing.T, opts Options, test func(*testing.T, *fakeHost)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h := &fakeHost{Pool: New(opts), t: t, maxSessions: 10}
		defer time.Sleep(time.Hour)
		defer h.Close()
		test(t, h)
	})
}

func (h *fakeHost) dial(ctx context.Context, _ func()) (transport.Conn, error) {
	h.dials.Add(1)
	select {
	case <-time.After(3 * roundTrip):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c := &fakeConn{host: h}
	c.life, c.end = context.WithCancel(context.Background())
	h.mu.Lock()
	defer h.mu.Unlock()
	h.conns = append(h.conns, c)
	return c, nil
}

func (h *fakeHost) conn(i int) *fakeConn {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.conns[i]
}

// open returns a session that is closed at the end of the test, or nil.
func (h *fakeHost) open(req Request) *Session {
	h.t.Helper()
	return h.openWith(req, h.dial)
}

func (h *fakeHost) openWith(req Request, dial Dial) *Session {
	h.t.Helper()
	s, err := h.Open(h.t.Context(), req, dial)
	if err != nil {
		h.t.Errorf("opening %+v: %v", req, err)
		return nil
	}
	h.t.Cleanup(func() { s.Close() })
	s.Started()
	return s
}

// openMany opens count sessions at once.
func (h *fakeHost) openMany(count int) []*Session {
	sessions := make([]*Session, count)
	var opening sync.WaitGroup
	for i := range sessions {
		opening.Go(func() { sessions[i] = h.open(Request{}) })
	}
	opening.Wait()
	if slices.Contains(sessions, nil) {
		h.t.FailNow()
	}
	return sessions
}

type fakeConn struct {
	host *fakeHost
	life context.Context //nolint:containedctx // it is the connection's lifetime
	end  func()

	silent, distrusted atomic.Bool
	sessions, forwards atomic.Int64
}

// exchange takes a round trip, or for ever if the link is silent.
func (c *fakeConn) exchange(ctx context.Context) error {
	var answer <-chan time.Time
	if !c.silent.Load() {
		answer = time.After(roundTrip)
	}
	select {
	case <-answer:
		return nil
	case <-c.Done():
		return transport.ErrLost
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *fakeConn) Ping(ctx context.Context) error { return c.exchange(ctx) }
func (c *fakeConn) Trusted() bool                  { return !c.distrusted.Load() }
func (c *fakeConn) Done() <-chan struct{}          { return c.life.Done() }
func (c *fakeConn) Close() error                   { c.end(); return nil }

func (c *fakeConn) closed() bool {
	synctest.Wait()
	return c.life.Err() != nil
}

func (c *fakeConn) Forward(ctx context.Context, _ transport.Forward) (func(), error) {
	if err := c.exchange(ctx); err != nil {
		return nil, err
	}
	c.forwards.Add(1)
	return func() { c.forwards.Add(-1) }, nil
}

func (c *fakeConn) Open(ctx context.Context, pty bool) (transport.Session, error) {
	// The pause keeps the requests in order.
	time.AfterFunc(time.Nanosecond, func() { transport.ReportQueued(ctx) })
	if err := c.exchange(ctx); err != nil {
		return nil, err
	}
	if c.sessions.Add(1) > int64(c.host.maxSessions) {
		c.sessions.Add(-1)
		return nil, transport.ErrFull
	}
	c.host.opened.Add(1)
	s := &fakeSession{conn: c, pty: pty, stdout: make(chan string, 8), stderr: make(chan string, 8)}
	life, end := context.WithCancel(c.life)
	s.over, s.end = life.Done(), sync.OnceFunc(func() {
		c.sessions.Add(-1)
		end()
	})
	s.stdout <- transport.Ready + "\n"
	return s, nil
}

// fakeSession answers the supervisor and the login probe, and ignores other scripts.
type fakeSession struct {
	conn           *fakeConn
	pty            bool
	nonce          shell.Nonce
	stdout, stderr chan string
	over           <-chan struct{}
	end            func()
}

var noncePattern = regexp.MustCompile(`[A-Z2-7]{16}`)

func (s *fakeSession) Write(p []byte) (int, error) {
	probe, nonce := shell.Probe{Nonce: s.nonce}, string(s.nonce)
	switch text := string(p); {
	case s.nonce == "":
		if s.nonce = shell.Nonce(noncePattern.FindString(text)); s.pty {
			s.stdout <- shell.Up(s.nonce)
		}
	case strings.HasPrefix(text, probe.Begin()):
		s.conn.host.probes.Add(1)
		s.stderr <- nonce + "claims/tmp/claims" + nonce + "."
		if text == probe.Begin() {
			break
		}
		time.AfterFunc(roundTrip+s.conn.host.loginTime, func() {
			s.stdout <- nonce + "login-envPATH=/login\x00" + nonce + "." + nonce + "files/tmp/stamp\n" + nonce + "." + nonce + "interactive"
		})
	case text == probe.Finish():
		s.end()
	}
	return len(p), nil
}

func (s *fakeSession) Stdout() io.Reader           { return &fakeStream{chunks: s.stdout, over: s.over} }
func (s *fakeSession) Stderr() io.Reader           { return &fakeStream{chunks: s.stderr, over: s.over} }
func (s *fakeSession) CloseWrite() error           { return nil }
func (s *fakeSession) Resize(transport.Size) error { return nil }
func (s *fakeSession) Close() error                { s.end(); return nil }

func (s *fakeSession) Wait() (int, error) {
	if <-s.over; s.conn.life.Err() != nil {
		return 0, transport.ErrLost
	}
	return 0, nil
}

type fakeStream struct {
	chunks <-chan string
	over   <-chan struct{}
}

func (s *fakeStream) Read(p []byte) (int, error) {
	select {
	case chunk := <-s.chunks:
		return strings.NewReader(chunk).Read(p)
	case <-s.over:
		return 0, io.EOF
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// timed returns how long f takes on the bubble's clock.
func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}
