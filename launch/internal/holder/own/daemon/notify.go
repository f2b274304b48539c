package daemon

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/activity"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/transcript"
)

// This file tells the user of the changes that no terminal has shown. noticeQueue decides, and notify_line.go runs the line.

// notifyRequest is the line, and what only the workspace knows of its session.
type notifyRequest struct {
	wire.Notify
	Name string
	Dir  []byte
}

// notifier runs a session's notify line, one run at a time, and never holds up its caller.
type notifier struct {
	replies *replies
	line    notifyRequest
	// done is closed once the command has exited, and nothing is left to tell.
	done chan struct{}

	mu    sync.Mutex // guards the rest
	queue noticeQueue
	// closed means that no more changes will come.
	closed bool
	// changed is closed, and replaced, by each update.
	changed chan struct{}
}

// startNotifier subscribes to the session's changes.
func (s *session) startNotifier(line notifyRequest) {
	n := &notifier{line: line, replies: s.replies, done: make(chan struct{}), changed: make(chan struct{})}
	s.notifier.Store(n)
	go n.follow(s.watcher.changes(context.Background()), func() int { return s.exitStatus })
	go n.work()
}

func (n *notifier) update(change func(now time.Time)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(time.Now())
	close(n.changed)
	n.changed = make(chan struct{})
}

// follow queues the changes that the user wants to hear of, up to the command's exit.
func (n *notifier) follow(changes iter.Seq2[activity.Change, bool], exitStatus func() int) {
	for change, attached := range changes {
		if what, ok := noticeOf(change, exitStatus); ok {
			n.update(func(now time.Time) { n.queue.add(now, what, attached) })
		}
	}
	n.update(func(time.Time) { n.closed = true })
}

// noticeOf words a change, unless it is none to tell of. The message is never empty, and reads well after the session's name.
func noticeOf(change activity.Change, exitStatus func() int) (_ notice, ok bool) {
	switch change.Kind { //nolint:exhaustive // the rest need nobody
	case activity.Blocks:
		return notice{"blocked", cmp.Or(activity.OneLine(change.Message), "is waiting for an answer")}, true
	case activity.EndsTurn:
		return notice{"idle", "finished its turn"}, true
	case activity.Exits:
		return notice{"ended", "exited with status " + strconv.Itoa(exitStatus())}, true
	}
	return notice{}, false
}

// withReply gives the notice of a turn's end the start of the reply or of the error, if the agent's record has that.
func (n *notifier) withReply(what notice) notice {
	if what.activity != "idle" {
		return what
	}
	switch turn := n.replies.latest(); turn.Outcome { //nolint:exhaustive // the rest have no words
	case transcript.Replied:
		what.message = cmp.Or(activity.OneLine(turn.Text), what.message)
	case transcript.Failed:
		what.message = activity.OneLine("failed its turn: " + turn.Text)
	}
	return what
}

func (n *notifier) work() {
	defer close(n.done)
	for {
		n.mu.Lock()
		next, again := n.queue.take(time.Now())
		closed, changed := n.closed, n.changed
		n.mu.Unlock()
		switch {
		case next != nil:
			n.run(n.withReply(*next))
			n.update(n.queue.ran)
		case !again.IsZero():
			select {
			case <-changed:
			case <-time.After(time.Until(again)):
			}
		case closed:
			return
		default:
			<-changed
		}
	}
}

// run runs the line under a process of its own, which keeps to the limit even if the holder is ended meanwhile.
func (n *notifier) run(what notice) {
	if _, err := os.Stat(notifyFile); errors.Is(err, os.ErrNotExist) {
		return // dl end is at work
	}
	cmd := exec.Command(os.Args[0], os.Args[1], "run-notify", string(n.line.Dir), strconv.Itoa(int(notifyLimit.Seconds()))) //nolint:noctx // it ends by itself
	cmd.Stdin = bytes.NewReader(n.line.Script)
	cmd.Env = append(os.Environ(),
		"DL_WORKSPACE="+n.line.Workspace, "DL_NAME="+n.line.Name, "DL_ACTIVITY="+what.activity, "DL_MESSAGE="+asArgument(what.message))
	if err := cmd.Run(); err != nil {
		storeNotifyFailure(cannotStart(err))
	}
}

// asArgument puts a space before text that a program would take for an option, or curl for a file to send.
func asArgument(text string) string {
	if strings.IndexAny(text, "-@<") == 0 {
		return " " + text
	}
	return text
}

// serveConfirmer asks an attached dl whether it is still there, whenever a notice is held. The question is
// one byte, and so is the answer. Nothing passes otherwise.
func (n *notifier) serveConfirmer(c conn) {
	// There is room for the one answer that can be on its way.
	answers := make(chan struct{}, 1)
	go func() {
		defer close(answers)
		for buf := make([]byte, 1); ; {
			if _, err := c.Read(buf); err != nil {
				return
			}
			select {
			case answers <- struct{}{}:
			default:
			}
		}
	}()
	for {
		n.mu.Lock()
		asking, latest, changed := n.queue.awaitsConfirmation(), n.queue.added, n.changed
		n.mu.Unlock()
		if asking {
			_, _ = c.Write([]byte("\n")) // if that fails, so does the read
			changed = nil
		}
		select {
		case <-changed:
		case _, open := <-answers:
			if !open {
				return
			}
			n.update(func(time.Time) { n.queue.confirm(latest) })
		}
	}
}
