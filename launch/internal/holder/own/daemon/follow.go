package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
)

// This file has both ends of following one session. See follow_all.go for the command that does it.

// serveFollower sends the status, and then each later one, until the command's exit.
func (s *session) serveFollower(c conn) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, c)
	}()
	// A follower that has stopped reading is dropped, or it would keep every later update in memory.
	send := func(u *update) bool {
		_ = c.SetWriteDeadline(time.Now().Add(followerStall))
		return json.NewEncoder(c).Encode(u.status) == nil
	}
	if first := s.watcher.firstUpdate(); send(first) {
		for u := range first.following(ctx) {
			if !send(u) {
				return
			}
		}
	}
}

// news is a status as a holder of any build tells it. One from before opFollow answers that with an Error.
type news struct {
	report
	Kind  activity.Kind
	Error string
}

func (n news) String() string { return n.report.String() + "change " + string(n.Kind) + "\n" }

var (
	errOldHolder = errors.New("the holder cannot be followed")
	errExited    = errors.New("the command has exited")
)

// followed is a session's folder, as an absolute path.
type followed string

// follow tells each of the session's statuses. It returns once the command has ended or the holder is gone, or with ctx.
func (f followed) follow(ctx context.Context, tell func(news)) {
	for pause := endPoll; !f.hasEnded(); pause = min(2*pause, lookAgainAfter) {
		err := f.listen(ctx, tell)
		if errors.Is(err, errOldHolder) {
			err = f.lookAndWait(ctx, tell)
		}
		if errors.Is(err, errExited) || f.isGone(err) {
			return
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (f followed) has(file string) bool {
	_, err := os.Stat(filepath.Join(string(f), file))
	return err == nil
}

func (f followed) hasEnded() bool { return f.has(statusFile) }

// isGone reports whether err shows that the holder is, as askBriefly tells it.
func (f followed) isGone(err error) bool {
	refused := errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT)
	return refused && !hasSessionID(readPid(string(f), holderFile), filepath.Base(string(f)))
}

func (f followed) listen(ctx context.Context, tell func(news)) error {
	return f.converse(ctx, request{Op: opFollow}, func(answers *json.Decoder) error {
		for {
			var n news
			switch err := answers.Decode(&n); {
			case err != nil:
				return err
			case n.Error != "":
				return errOldHolder
			case n.Kind == activity.Exits:
				return errExited
			}
			tell(n)
		}
	})
}

// lookAndWait follows an older holder. That can only wait for another activity, so a question
// that follows a question is found by looking again now and then.
func (f followed) lookAndWait(ctx context.Context, tell func(news)) error {
	for {
		var n news
		if err := f.converse(ctx, request{Op: opLook}, func(answers *json.Decoder) error { return answers.Decode(&n) }); err != nil {
			return err
		}
		if f.hasEnded() {
			return errExited
		}
		tell(n)
		var state activity.State
		if err := json.Unmarshal(n.State, &state); err != nil {
			return err
		}
		if err := f.awaitOtherThan(ctx, state); err != nil {
			return err
		}
	}
}

func (f followed) awaitOtherThan(ctx context.Context, state activity.State) error {
	others := slices.DeleteFunc([]agents.Activity{agents.Working, agents.Blocked, agents.Idle, agents.Unknown},
		func(a agents.Activity) bool { return a == state.Activity && state.Settled() })
	waiting := ctx
	if state.Activity == agents.Blocked {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, lookAgainAfter)
		defer cancel()
	}
	err := f.converse(waiting, request{Op: opWait, For: others}, func(answers *json.Decoder) error { return answers.Decode(&news{}) })
	if waiting.Err() != nil {
		return ctx.Err()
	}
	return err
}

// converse sends the holder a request, and lets read have the answers. A frozen holder is waited for.
func (f followed) converse(ctx context.Context, req request, read func(*json.Decoder) error) error {
	c, err := f.dial()
	if err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if err := json.NewEncoder(c).Encode(req); err != nil {
		return err
	}
	return read(json.NewDecoder(c))
}

// workingDir guards the process's working directory.
var workingDir sync.Mutex

// dial connects from inside the folder, since the socket's whole path may be too long.
func (f followed) dial() (conn, error) {
	workingDir.Lock()
	defer workingDir.Unlock()
	if err := os.Chdir(string(f)); err != nil {
		return conn{}, err
	}
	defer os.Chdir("/") //nolint:errcheck // nothing else uses a relative path
	return dial(socketFile)
}
