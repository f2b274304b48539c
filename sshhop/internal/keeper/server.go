package keeper

import (
	"context"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"aid/sshhop/internal/accept"
	"aid/sshhop/internal/pool"
)

// Main serves and exits if this process was started as a keeper.
func Main() {
	build := Build()
	if len(os.Args) < 3 || os.Args[1] != arg {
		return
	}
	// A dl that has run since before an upgrade starts the new build here. The two
	// may not understand each other, so it is left to connect by itself.
	if len(os.Args) != 4 || os.Args[3] != build {
		os.Exit(1)
	}
	// It mostly passes a few bytes from one goroutine to the next, and waking a
	// second thread for that takes longer than the work.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(300) // every packet is garbage, and the heap is tiny
	closeInherited()
	file := os.NewFile(listenerFD, "listener")
	listener, err := net.FileListener(file)
	_ = file.Close()
	unixListener, ok := listener.(*net.UnixListener)
	if err != nil || !ok {
		os.Exit(1)
	}
	s := &server{socket: os.Args[2], arrived: make(chan *net.UnixConn), left: make(chan struct{})}
	s.serve(unixListener)
	os.Exit(0)
}

// server is a keeper. It runs until it has had no launch for the idle time, or
// has neither a launch nor a connection.
type server struct {
	socket  string
	arrived chan *net.UnixConn
	left    chan struct{}

	// lastRecipe is how the latest connection was dialled.
	lastRecipe atomic.Pointer[Recipe]

	mu      sync.Mutex // protects the fields below
	pool    *pool.Pool // made with the first launch's options, which all share
	idle    time.Duration
	running int // launches that hold a session
}

func (s *server) serve(listener *net.UnixListener) {
	own, _ := os.Stat(s.socket)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	go accept.Each(listener.AcceptUnix, func(conn *net.UnixConn) { s.arrived <- conn })
	s.loop(ctx)

	// A launch that got in just now is hung up on before any reply, and starts another keeper.
	unlock, _ := lock(context.Background(), s.socket)
	if isFile(s.socket, own) {
		_ = os.Remove(s.socket)
	}
	unlock()
	if p, _ := s.current(); p != nil {
		p.Close()
	}
}

// loop returns when there is nothing left to keep.
func (s *server) loop(ctx context.Context) {
	expiry := time.After(firstLaunchWait)
	var changed <-chan struct{}
	for clients := 0; ; {
		select {
		case conn := <-s.arrived:
			clients++
			go func() {
				s.handle(ctx, conn)
				s.left <- struct{}{}
			}()
		case <-s.left:
			clients--
			_, idle := s.current()
			expiry = time.After(idle)
		case <-changed:
		case <-expiry:
			if clients == 0 {
				return
			}
		case <-ctx.Done():
			return
		}
		empty := true
		if p, _ := s.current(); p != nil {
			empty, changed = p.Empty()
		}
		if empty && clients == 0 {
			return
		}
	}
}

func (s *server) current() (*pool.Pool, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pool, s.idle
}

func (s *server) poolFor(opts pool.Options) *pool.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool == nil {
		s.pool = pool.New(opts)
	}
	s.idle = opts.WarmFor
	return s.pool
}

// count returns how many launches hold a session after a change.
func (s *server) count(change int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running += change
	return s.running
}

func (s *server) handle(ctx context.Context, conn *net.UnixConn) {
	op, pipes := receiveOp(conn)
	defer pipes.close()
	if op == opRetire {
		s.retire(conn)
		return
	}
	defer conn.Close()
	switch {
	case op == opForward:
		s.serveForward(ctx, newPeer(conn))
	case op == opRoundTrips:
		s.serveRoundTrips(ctx, newPeer(conn))
	case op == opLend:
		// This lasts as long as the lending, and so keeps the keeper from going idle.
		kind, script, err := newPeer(conn).receive()
		if p, _ := s.current(); err == nil && kind == msgLend && p != nil {
			p.Lend(string(script))
		}
	case op == opOpen && pipes.complete():
		(&launch{server: s, peer: newPeer(conn), pipes: pipes}).serve(ctx)
	}
}

// OnRetire listens on socket as a keeper does, but only for [Retire], which returns once retire has.
func OnRetire(socket string, retire func()) (stop func(), err error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, err
	}
	go accept.Each(listener.AcceptUnix, func(conn *net.UnixConn) {
		defer conn.Close()
		if op, _ := receiveOp(conn); op == opRetire {
			retire()
		}
	})
	return func() { _ = listener.Close() }, nil
}

// retire replies with the number of running launches. If there is none it
// leaves conn to be closed by this process's exit, which the caller waits for.
func (s *server) retire(conn *net.UnixConn) {
	if p, _ := s.current(); p != nil {
		p.Retire()
	}
	_, _ = conn.Write([]byte{byte(min(s.count(0), 255))}) //nolint:gosec // within a byte
	time.AfterFunc(retireWait, func() { _ = conn.Close() })
}
