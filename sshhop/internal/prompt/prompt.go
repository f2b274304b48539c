// Package prompt puts a connection's questions to the user, those of its child
// processes included, and keeps their time off the clock of the dial.
package prompt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"aid/sshhop/internal/transport"
)

// ErrNobody is the answer to every question when nobody can be asked.
var ErrNobody = errors.New("nobody can be asked")

// ErrTimedOut is in the cause of an attempt that has spent its limit.
var ErrTimedOut = errors.New("timed out")

// NoLimit is a limit that no attempt reaches.
const NoLimit time.Duration = math.MaxInt64

const (
	// approvalWait is how long the user gets for approving a login somewhere else.
	approvalWait = time.Minute
	// stallAfter is how long a login may take before a link that it gave is shown.
	stallAfter = time.Second
)

// User is the person behind one attempt to connect.
type User struct {
	ask   transport.Asker
	quiet bool

	mu      sync.Mutex // protects the dial's time limit below, which stops while waiting > 0
	clock   *time.Timer
	left    time.Duration
	since   time.Time
	waiting int
}

// Begin starts an attempt. Its context ends, with a cause that is fit for a
// message, once limit has been spent on anything but the user. A quiet user is
// told things but never asked; ask may be nil.
func Begin(ctx context.Context, limit time.Duration, ask transport.Asker, quiet bool) (_ context.Context, _ *User, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	u := &User{ask: ask, quiet: quiet, left: limit, since: time.Now()}
	u.clock = time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w after %v", ErrTimedOut, limit)) })
	return ctx, u, func() {
		u.clock.Stop()
		cancel(nil)
	}
}

// Present reports whether questions can be asked.
func (u *User) Present() bool { return u.ask != nil && !u.quiet }

// Ask puts one question.
func (u *User) Ask(ctx context.Context, kind transport.QuestionKind, text string) (string, error) {
	if !u.Present() {
		return "", ErrNobody
	}
	defer u.pause()()
	return u.ask(ctx, transport.Question{Text: text, Kind: kind})
}

// Tell gives a notice, if anyone is listening.
func (u *User) Tell(ctx context.Context, text string) {
	if u.ask != nil {
		_, _ = u.ask(ctx, transport.Question{Text: text, Kind: transport.Notice})
	}
}

// AwaitApproval stops the clock until done is called, or for a minute, while the user
// may be busy with a phone, a browser or a security key.
func (u *User) AwaitApproval() (done func()) {
	if !u.Present() {
		return func() {}
	}
	resume := u.pause()
	timer := time.AfterFunc(approvalWait, resume)
	return func() {
		timer.Stop()
		resume()
	}
}

// ShowLoginLink watches what a server or proxy has said, while ctx lasts. That is
// kept from the user, unless the login stalls after it has given them a link to open.
func (u *User) ShowLoginLink(ctx context.Context, said func() []string) {
	if !u.Present() {
		return
	}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(stallAfter):
			}
			if text := strings.Join(said(), "\n"); strings.Contains(text, "https://") {
				u.Tell(ctx, text)
				context.AfterFunc(ctx, u.AwaitApproval())
				return
			}
		}
	}()
}

// pause stops the clock until resume is called, which may be done twice.
func (u *User) pause() (resume func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.waiting++
	if u.waiting == 1 {
		u.clock.Stop()
		u.left -= time.Since(u.since)
	}
	return sync.OnceFunc(func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.waiting--; u.waiting == 0 {
			u.since = time.Now()
			u.clock.Reset(u.left)
		}
	})
}
