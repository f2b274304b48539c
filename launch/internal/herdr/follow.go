package herdr

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"aid/agents"
	"aid/launch/internal/status"
)

// Launch is what is known of a launch as it begins.
type Launch struct {
	Subject Subject
	// Relays is set for an agent whose activity herdr cannot read off the screen.
	Relays bool
	// Prompted means that the agent starts with a prompt.
	Prompted bool
	// NoPty means that the agent has no screen, and may print nothing until it ends.
	NoPty bool
}

// Follower keeps herdr up to date with one launch, from a goroutine of its own.
//
// It reports no state, and ties no label to the agent, until herdr has detected
// that agent. From then on herdr drops both when the process goes, even by SIGKILL.
// Anything that came earlier would stay.
type Follower struct {
	board   *status.Board
	stop    context.CancelFunc
	stopped chan struct{}
	updated chan struct{}

	mu      sync.Mutex // guards the two below
	subject Subject
	resume  []string

	// The rest belongs to the goroutine.
	pane   Pane
	judge  judge
	sender sender
	info   paneInfo
	// lookAt is when the pane is next looked at. Until detectBy, herdr may detect the agent at any moment.
	lookAt, detectBy time.Time
}

// Follow starts to follow a launch that posts to board. The caller must call Close.
func (p Pane) Follow(board *status.Board, l Launch) *Follower {
	ctx, stop := context.WithCancel(context.Background())
	now := time.Now()
	f := &Follower{
		board: board, stop: stop, stopped: make(chan struct{}), updated: make(chan struct{}, 1), subject: l.Subject,
		pane: p, judge: judge{began: now, relays: l.Relays, prompted: l.Prompted, noPty: l.NoPty}, sender: sender{pane: p},
		info: paneInfo{state: agents.Unknown}, detectBy: now.Add(detectTime),
	}
	go f.run(ctx)
	return f
}

// Started updates the subject, now that the command has started. resume is the command
// line that brings the agent back after a restart of herdr, or nil.
func (f *Follower) Started(subject Subject, resume []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subject, f.resume = subject, resume
	select {
	case f.updated <- struct{}{}:
	default:
	}
}

// Close withdraws the state and the label, and does not wait for herdr to answer.
// It may be called more than once.
func (f *Follower) Close() {
	f.stop()
	<-f.stopped
}

// Unseen returns the note for a user who attaches to an agent with no hint, or ""
// if there is a hint. line is the command line that would have one.
func (f *Follower) Unseen(line string) string {
	if f.pane.Hint != "" {
		return ""
	}
	return "herdr sees no agent in this pane; it would with: " + line
}

func (f *Follower) run(ctx context.Context) {
	defer close(f.stopped)
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer func() { go signal.Stop(resumed) }() // it is slow, and dl is about to exit

	for ctx.Err() == nil {
		again := f.update(ctx)
		var wrote <-chan struct{}
		if f.judge.needsOutput() {
			wrote = f.board.Wrote()
		}
		select {
		case <-f.board.Changed():
		case <-f.updated:
		case <-time.After(time.Until(again)):
		case <-wrote:
			f.awaitRead(ctx)
		case <-resumed:
			// While dl was suspended, herdr took the agent for gone.
			f.sender.doubtAll()
			f.lookAt, f.detectBy = time.Time{}, time.Now().Add(detectTime)
		case <-ctx.Done():
		}
	}
	f.sender.setState(ctx, "")
	f.sender.setLabel(ctx, label{})
}

// awaitRead lets output gather, so that the screen is not read for every write.
func (f *Follower) awaitRead(ctx context.Context) {
	select {
	case <-time.After(readEvery):
	case <-f.board.Changed():
	case <-ctx.Done():
	}
}

// update tells herdr what has changed, and returns when to do so again at the latest.
func (f *Follower) update(ctx context.Context) (again time.Time) {
	if !time.Now().Before(f.lookAt) {
		f.look(ctx)
	}
	s := f.board.Status(f.judge.needsOutput())
	v, again := f.judge.decide(time.Now(), s, func() agents.Activity {
		f.look(ctx)
		return f.info.state
	})
	switch {
	case ctx.Err() != nil:
	case f.pane.inForeground():
		f.send(ctx, v)
	default:
		f.sender.forget()
	}
	f.board.Handled(s)
	if again.IsZero() || f.lookAt.Before(again) {
		return f.lookAt
	}
	return again
}

// look refreshes f.info. If herdr does not answer, the last one stands.
func (f *Follower) look(ctx context.Context) {
	info, err := f.pane.look(ctx)
	if err == nil {
		f.info = info
	}
	now := time.Now()
	if err == nil && f.pane.Hint != "" && info.agent == "" && now.Before(f.detectBy) {
		f.lookAt = now.Add(detectEvery)
	} else {
		f.lookAt = now.Add(lookEvery)
	}
	f.sender.renewLease(now)
}

func (f *Follower) send(ctx context.Context, v verdict) {
	f.mu.Lock()
	subject, resume := f.subject, f.resume
	f.mu.Unlock()
	if f.info.agent == "" {
		v, resume, f.sender.resumeKnown = verdict{}, nil, false
	}
	f.sender.setState(ctx, v.state)
	f.sender.setLabel(ctx, subject.label(f.info, v))
	f.sender.offerResume(ctx, resume)
}
