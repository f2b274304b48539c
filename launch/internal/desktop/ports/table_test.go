package ports

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"aid/sshhop"
)

// fakeHop records the forwards and notes of a Table. Its forwards listen on nothing.
type fakeHop struct {
	mu      sync.Mutex
	running map[string]context.Context
	breaks  map[string]context.CancelFunc
	starts  int
	notes   []string
	// refuse fails the forwards whose specs start with it.
	refuse string
}

func newFakeTable() (*Table, *fakeHop) {
	h := &fakeHop{running: map[string]context.Context{}, breaks: map[string]context.CancelFunc{}}
	return NewTable(h.forward, h.note), h
}

func (h *fakeHop) forward(ctx context.Context, f sshhop.Forward) (context.Context, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.refuse != "" && strings.HasPrefix(f.Spec, h.refuse) {
		return nil, errors.New("refused")
	}
	h.starts++
	h.running[f.Spec], h.breaks[f.Spec] = context.WithCancel(ctx) //nolint:fatcontext,gosec // each stands for a forward
	return h.running[f.Spec], nil
}

func (h *fakeHop) note(msg string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notes = append(h.notes, msg)
}

// specs lists the running forwards that start with prefix.
func (h *fakeHop) specs(prefix string) (specs []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for spec, life := range h.running {
		if life.Err() == nil && strings.HasPrefix(spec, prefix) {
			specs = append(specs, spec)
		}
	}
	slices.Sort(specs)
	return specs
}

func (h *fakeHop) want(t *testing.T, specs ...string) {
	t.Helper()
	slices.Sort(specs)
	if got := h.specs("127.0.0.1:"); !slices.Equal(got, specs) {
		t.Fatalf("the forwards are %q, want %q", got, specs)
	}
}

func same(port uint16) string { return fmt.Sprintf("127.0.0.1:%d:localhost:%[1]d", port) }

// freePorts returns n ports in rising order, below those that the kernel hands to other tests.
func freePorts(n int) (ports []uint16) {
	for port := uint16(10000 + rand.N(10000)); len(ports) < n; port++ {
		if _, err := freeLoopbacks(port); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}

func listen(t *testing.T, host string, port uint16) net.Listener {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", netip.AddrPortFrom(netip.MustParseAddr(host), port).String())
	if err != nil && host != "127.0.0.1" {
		t.Skipf("this machine cannot listen on %s: %v", host, err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func must(t *testing.T) func(Lease, error) Lease {
	return func(lease Lease, err error) Lease {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return lease
	}
}

func TestForwardIsSharedUntilTheLastLeaseEnds(t *testing.T) {
	table, hop := newFakeTable()
	to := Target{Port: freePorts(1)[0]}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	first := must(t)(table.SamePort(t.Context(), to))
	must(t)(table.AnyPort(ctx, to))
	first.Release()
	first.Release()
	hop.want(t, same(to.Port))
	cancel()
	<-hop.running[same(to.Port)].Done()
}

func TestForwardCoversBothLoopbacksOrNeither(t *testing.T) {
	_ = listen(t, "::1", 0).Close()
	table, hop := newFakeTable()
	port := freePorts(1)[0]
	hop.refuse = "[::1]"
	if _, err := table.SamePort(t.Context(), Target{Port: port}); err == nil {
		t.Error("a forward started without ::1")
	}
	hop.want(t)

	hop.refuse = ""
	must(t)(table.SamePort(t.Context(), Target{Port: port}))
	overIPv6 := fmt.Sprintf("[::1]:%d:localhost:%[1]d", port)
	if got := hop.specs(""); !slices.Equal(got, []string{same(port), overIPv6}) {
		t.Fatalf("the forwards are %q", got)
	}

	// After a drop, something here has taken ::1. The forward must not be handed out again.
	hop.breaks[overIPv6]()
	listen(t, "::1", port)
	if _, err := table.SamePort(t.Context(), Target{Port: port}); !errors.Is(err, ErrTaken) {
		t.Errorf("got %v, want ErrTaken", err)
	}
	hop.want(t)
}

func TestTakenPort(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			table, hop := newFakeTable()
			to := Target{Port: freePorts(1)[0]}
			listen(t, host, to.Port)
			if _, err := table.SamePort(t.Context(), to); !errors.Is(err, ErrTaken) {
				t.Errorf("got %v, want ErrTaken", err)
			}
			spare := must(t)(table.AnyPort(t.Context(), to))
			if again := must(t)(table.AnyPort(t.Context(), to)); spare.Port == to.Port || again.Port != spare.Port {
				t.Errorf("port %d was given %d and then %d", to.Port, spare.Port, again.Port)
			}
			hop.want(t, fmt.Sprintf("127.0.0.1:%d:localhost:%d", spare.Port, to.Port))
		})
	}
}

func TestNeverListensOnAPrivilegedPort(t *testing.T) {
	table, hop := newFakeTable()
	if _, err := table.SamePort(t.Context(), Target{Port: 1023}); !errors.Is(err, ErrPrivileged) {
		t.Errorf("got %v, want ErrPrivileged", err)
	}
	spare := must(t)(table.AnyPort(t.Context(), Target{Port: 80}))
	if spare.Port < 1024 {
		t.Errorf("it listens on %d", spare.Port)
	}
	hop.want(t, fmt.Sprintf("127.0.0.1:%d:localhost:80", spare.Port))
}

func TestTwentyAtOnce(t *testing.T) {
	table, _ := newFakeTable()
	ports := freePorts(21)
	var last Lease
	for _, port := range ports[:20] {
		last = must(t)(table.SamePort(t.Context(), Target{Port: port}))
	}
	if _, err := table.AnyPort(t.Context(), Target{Port: ports[20]}); !errors.Is(err, ErrFull) {
		t.Errorf("got %v, want ErrFull", err)
	}
	must(t)(table.SamePort(t.Context(), Target{Port: ports[0]}))
	last.Release()
	must(t)(table.SamePort(t.Context(), Target{Port: ports[20]}))
}

func TestLinkSharesOnlyAForwardToItsOwnServer(t *testing.T) {
	at := func(addr string) Target {
		parsed, _ := netip.ParseAddr(addr) // localhost is the zero value
		return Target{Addr: parsed, Port: 80}
	}
	for _, c := range []struct {
		first, second string
		shared        bool
	}{
		{"localhost", "127.0.0.1", true},
		{"::1", "localhost", true},
		{"127.0.0.2", "127.0.0.2", true},
		{"127.0.0.1", "::1", false},
		{"localhost", "127.0.0.2", false},
	} {
		table, hop := newFakeTable()
		first, second := must(t)(table.AnyPort(t.Context(), at(c.first))), must(t)(table.AnyPort(t.Context(), at(c.second)))
		if (first.Port == second.Port) != c.shared {
			t.Errorf("%s and then %s gave %q", c.first, c.second, hop.specs(""))
		}
	}
}
