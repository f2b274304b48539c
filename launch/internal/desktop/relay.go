package desktop

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"aid/launch/internal/desktop/channel"
	"aid/sshhop"
)

// relay runs relay.sh for as long as one connection lasts.
type relay struct {
	folder    folder
	heartbeat *heartbeat
	kinds     channel.Kinds
	// life ends when the relay is stopped.
	life context.Context //nolint:containedctx // it is the relay's lifetime
	stop context.CancelFunc

	// decided is used up by start, or by a finish that comes first.
	decided sync.Once
	// started is closed once err says whether it did start, and ended once it is over.
	started, ended chan struct{}
	err            error
}

func newRelay(ctx context.Context, f folder, h *heartbeat, kinds channel.Kinds) *relay {
	r := &relay{folder: f, heartbeat: h, kinds: kinds, started: make(chan struct{}), ended: make(chan struct{})}
	r.life, r.stop = context.WithCancel(ctx)
	return r
}

// start runs the relay in the background, unless it has been started or finished.
func (r *relay) start() { r.decided.Do(func() { go r.run() }) }

// run starts a plain launch's script again if its folder or its SSH session is taken from it. A persistent
// session gets a new relay with each attach, whose place a late start of this one would take.
func (r *relay) run() {
	defer close(r.ended)
	status, err := r.runScript(func(err error) {
		r.err = err
		close(r.started)
	})
	// After any other error, the command itself tells of a lost link.
	for r.folder.inSession == nil && (status == channel.FolderGoneStatus || errors.Is(err, sshhop.ErrSessionClosed) && r.life.Err() == nil) {
		status, err = r.runScript(func(error) {})
	}
}

// runScript runs relay.sh once. It tells started whether that has started.
func (r *relay) runScript(started func(error)) (status int, err error) {
	life, stop := context.WithCancel(r.life)
	defer stop()
	requests, stdout := io.Pipe()
	defer stdout.Close()
	stdin, answers := io.Pipe()
	// The end of its input ends the relay with no round trip, where a signal would take one.
	context.AfterFunc(life, func() { _, _ = answers.Close(), requests.Close() })
	go r.heartbeat.beat(life, answers)
	go func() {
		channel.Serve(requests, answers, r.kinds)
		stop()
	}()
	process, err := r.folder.start(context.WithoutCancel(life), r.command(), sshhop.Streams{Stdin: stdin, Stdout: lenient{stdout}})
	started(err)
	return waitFor(process, err)
}

// lenient drops what its writer no longer takes, so that a relay that is being stopped ends in its own time.
type lenient struct{ w io.Writer }

func (l lenient) Write(p []byte) (int, error) {
	_, _ = l.w.Write(p)
	return len(p), nil
}

func (r *relay) command() sshhop.Command {
	if r.folder.inSession != nil {
		return script("dl-relay", channel.RelayScript)
	}
	return script("dl-relay", channel.RelayScript, "remove")
}

// finish stops the relay, and returns once that is sure to remove a plain launch's
// folder. That takes no time, unless the launch was over just as its relay was starting.
func (r *relay) finish() (wait func()) {
	r.stop()
	neverStarted := false
	r.decided.Do(func() { neverStarted = true })
	if neverStarted || r.folder.inSession != nil {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.life), cleanUpWait)
	defer cancel()
	select {
	case <-r.started:
	case <-ctx.Done():
		return func() {}
	}
	// A host that had no room for it beside the command has some now.
	if r.err != nil && !sshhop.Dropped(r.err) {
		if process, err := r.folder.start(ctx, r.command(), sshhop.Streams{}); err == nil {
			_, _ = process.Wait()
		}
	}
	return func() {
		select {
		case <-r.ended:
		case <-time.After(cleanUpWait):
		}
	}
}
