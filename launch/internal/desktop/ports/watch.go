package ports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"aid/sshhop"
	"aid/sshhop/shlib"
)

const (
	// settleTime is how long a listener that has replaced a forwarded one must last
	// before it is forwarded in turn. It is two of the watcher's pauses.
	settleTime = time.Second
	// For handOverTime after a watch begins, a taken port is tried again every retryPause.
	// An earlier attach from this machine may be about to release it.
	handOverTime, retryPause = 3 * time.Second, 250 * time.Millisecond
	// maxSkipNotes bounds the notes that a workspace can cause by listening on ports.
	maxSkipNotes = 20
	// cannotListStatus is how watch.sh exits where it has no way to list the listeners.
	cannotListStatus = 69
)

var errCannotList = errors.New("the workspace has no /proc/net/tcp; install lsof there, or use dl forward")

// Watch forwards each port that the account has started to listen on since the
// [Baseline], for as long as it listens. It returns when ctx ends or the watcher does,
// as after a drop, and releases its ports. It may then be called again.
//
// start must run the command in the folder that holds the baseline.
func (t *Table) Watch(ctx context.Context, start func(context.Context, sshhop.Command, sshhop.Streams) (*sshhop.Process, error)) error {
	// Closing the watcher's stdin ends it at no cost, whereas ending its context
	// would take another session. So ctx only bounds its start.
	stdin, closeToEnd := io.Pipe()
	defer closeToEnd.Close()
	output, stdout := io.Pipe()
	defer output.Close()
	starting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	started := context.AfterFunc(ctx, cancel)
	script := shlib.Compact(listenersScript + watchScript)
	watcher, err := start(starting, sshhop.Command{Argv: []string{"sh", "-c", script, "dl-ports"}}, sshhop.Streams{Stdin: stdin, Stdout: stdout})
	started()
	if err != nil {
		return err
	}
	go func() {
		status, err := watcher.Wait()
		if status == cannotListStatus {
			err = errCannotList
		}
		stdout.CloseWithError(err)
	}()
	return t.follow(ctx, output)
}

// follow keeps the forwards in step with the watcher's output.
func (t *Table) follow(ctx context.Context, output io.Reader) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	reports := make(chan []listener)
	go func() {
		stop(readReports(output, func(list []listener) {
			select {
			case reports <- list:
			case <-ctx.Done():
			}
		}))
	}()

	w := watch{table: t, began: time.Now(), servers: map[uint16]*server{}}
	defer w.update(nil)
	var settled <-chan time.Time
	for {
		select {
		case list := <-reports:
			w.update(list)
		case <-settled:
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
		settled = w.forwardWaiting(ctx)
	}
}

// watch is the state of one call of Watch.
type watch struct {
	table *Table
	began time.Time
	// baseline is nil until the first report, which it holds.
	baseline map[listener]bool
	servers  map[uint16]*server
}

// server is what listens on one port there. Of its sockets, the first that was seen stands for all.
type server struct {
	listener
	// release is nil unless the port is forwarded.
	release func()
	// notBefore delays the forward, and skipped rules it out.
	notBefore time.Time
	skipped   bool
}

// update takes in a report, and releases the ports whose servers have gone.
func (w *watch) update(report []listener) {
	if w.baseline == nil {
		w.baseline = map[listener]bool{}
		for _, l := range report {
			w.baseline[l] = true
		}
		return
	}
	replaced := map[uint16]bool{}
	for port, s := range w.servers {
		if slices.Contains(report, s.listener) {
			continue
		}
		delete(w.servers, port)
		if s.release != nil {
			s.release()
			replaced[port] = true
		}
	}
	for _, l := range report {
		if w.baseline[l] || w.servers[l.Port] != nil {
			continue
		}
		s := &server{listener: l}
		// If the workspace shares this machine's loopback, the new listener may be the
		// forward that was just released, which would lead to itself. Wait for it to go.
		if replaced[l.Port] {
			s.notBefore = time.Now().Add(settleTime)
		}
		w.servers[l.Port] = s
	}
}

// forwardWaiting forwards the ports that are due. If some are not due yet, the
// channel that it returns says when to call it again.
func (w *watch) forwardWaiting(ctx context.Context) (again <-chan time.Time) {
	var due time.Time
	now := time.Now()
	for _, port := range slices.Sorted(maps.Keys(w.servers)) {
		s := w.servers[port]
		if s.release == nil && !s.skipped && !now.Before(s.notBefore) {
			w.forward(ctx, s)
		}
		if s.notBefore.After(now) && (due.IsZero() || s.notBefore.Before(due)) {
			due, again = s.notBefore, time.After(time.Until(s.notBefore))
		}
	}
	return again
}

func (w *watch) forward(ctx context.Context, s *server) {
	lease, err := w.table.SamePort(ctx, s.Target)
	if errors.Is(err, ErrTaken) && time.Since(w.began) < handOverTime {
		s.notBefore = time.Now().Add(retryPause)
		return
	}
	s.release = lease.Release
	s.skipped = errors.Is(err, ErrTaken) || errors.Is(err, ErrPrivileged) // after any other error, the next report tries again
	switch {
	case err == nil:
		w.table.skipped.forget(s.Port)
	case ctx.Err() != nil || sshhop.Dropped(err):
	case w.table.listensOn(s.Port): // a link's forward, seen over a shared loopback
	default:
		w.table.skipped.tell(s.Port, err)
	}
}

// skipNotes tells the user of each skipped port once, however often its server restarts
// or the link drops.
type skipNotes struct {
	note func(string)

	mu    sync.Mutex // protects the fields below
	told  []uint16
	count int
}

func (n *skipNotes) tell(port uint16, reason error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.count < maxSkipNotes && !slices.Contains(n.told, port) {
		n.told, n.count = append(n.told, port), n.count+1
		n.note(fmt.Sprintf("port %d is not forwarded: %v", port, reason))
	}
}

// forget lets a port that has now been forwarded have another note.
func (n *skipNotes) forget(port uint16) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.told = slices.DeleteFunc(n.told, func(told uint16) bool { return told == port })
}
