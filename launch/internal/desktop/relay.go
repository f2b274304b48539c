package desktop

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"aid/sshhop"
)

//go:embed relay.sh
var relayScript string

// cleanUpWait is the longest that the end of a launch waits for its folder's sake.
const cleanUpWait = 3 * time.Second

// relay is one run of relay.sh.
type relay struct {
	folder folder
	// life ends when the relay is stopped.
	life context.Context //nolint:containedctx // it is the relay's lifetime
	stop context.CancelFunc

	// started is closed once err says whether it did start, and ended once it is over.
	started, ended chan struct{}
	err            error
}

// startRelay runs the relay in the background, and calls open for each link that it passes on.
func startRelay(ctx context.Context, f folder, open func(context.Context, string) bool) *relay {
	r := &relay{folder: f, started: make(chan struct{}), ended: make(chan struct{})}
	r.life, r.stop = context.WithCancel(ctx)
	requests, stdout := io.Pipe()
	stdin, answers := io.Pipe()
	// The end of its input ends the relay with no round trip, where a signal would take one.
	context.AfterFunc(r.life, func() { _ = answers.Close() })
	go func() {
		// The forwards that a link gets outlast a relay.
		answerRequests(requests, answers, func(link string) bool { return open(ctx, link) })
		_, _ = io.Copy(io.Discard, requests)
	}()
	go func() {
		defer close(r.ended)
		defer stdout.Close()
		cmd := r.command()
		cmd.Stdin, cmd.Stdout = stdin, stdout
		process, err := f.start(context.WithoutCancel(ctx), cmd)
		r.err = err
		close(r.started)
		if err == nil {
			_, _ = process.Wait() // the command itself tells of a lost link
		}
	}()
	return r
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
// folder. That takes no time, unless the launch was over before its relay had started.
func (r *relay) finish() (wait func()) {
	r.stop()
	if r.folder.inSession != nil {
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
		if process, err := r.folder.start(ctx, r.command()); err == nil {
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
