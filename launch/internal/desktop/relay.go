package desktop

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"aid/sshhop"
)

//go:embed relay.sh
var relayScript string

// folderGoneStatus is how relay.sh exits once its folder has been cleaned away.
const folderGoneStatus = 75

// relay runs relay.sh for as long as one connection lasts.
type relay struct {
	folder    folder
	heartbeat *heartbeat
	// open is called for each link that the relay passes on.
	open func(link string) bool
	// life ends when the relay is stopped.
	life context.Context //nolint:containedctx // it is the relay's lifetime
	stop context.CancelFunc

	// decided is used up by start, or by a finish that comes first.
	decided sync.Once
	// started is closed once err says whether it did start, and ended once it is over.
	started, ended chan struct{}
	err            error
}

func newRelay(ctx context.Context, f folder, h *heartbeat, open func(context.Context, string) bool) *relay {
	r := &relay{folder: f, heartbeat: h, started: make(chan struct{}), ended: make(chan struct{})}
	// The forwards that a link gets outlast a relay.
	r.open = func(link string) bool { return open(ctx, link) }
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
	for r.folder.inSession == nil && (status == folderGoneStatus || errors.Is(err, sshhop.ErrSessionClosed) && r.life.Err() == nil) {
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
	context.AfterFunc(life, func() { _ = answers.Close() })
	go func() {
		answerRequests(requests, answers, r.open)
		_, _ = io.Copy(io.Discard, requests)
	}()
	process, err := r.folder.start(context.WithoutCancel(life), r.command(), sshhop.Streams{Stdin: r.heartbeat.into(life, stdin), Stdout: stdout})
	started(err)
	return waitFor(process, err)
}

func (r *relay) command() sshhop.Command {
	if r.folder.inSession != nil {
		return script("dl-relay", relayScript)
	}
	return script("dl-relay", relayScript, "remove")
}

// answerRequests answers each line "ID LINK", until the end or a line that is far too long.
func answerRequests(requests io.Reader, answers io.Writer, open func(link string) bool) {
	for lines := bufio.NewScanner(requests); lines.Scan(); {
		word, link, _ := strings.Cut(lines.Text(), " ")
		id, err := strconv.ParseUint(word, 10, 32)
		if err != nil {
			continue
		}
		answer := "no"
		if open(link) {
			answer = "yes"
		}
		fmt.Fprintln(answers, id, answer)
	}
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
