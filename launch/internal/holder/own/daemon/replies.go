package daemon

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
)

// replies follows the agent's record, and keeps its latest turn in the session's folder.
type replies struct {
	watcher *watcher
	// drawn has a value once the screen has changed.
	drawn chan struct{}

	mu sync.Mutex // guards the rest, and comes before the model's lock
	// finder is nil unless the command is an agent whose record is known.
	finder *transcript.Finder
	// conversation is the latest that was found, and last its latest turn.
	conversation transcript.Conversation
	found        bool
	last         transcript.Turn
	// written is the end of the latest turn that the record has caught up with, by the screen and by the record.
	written struct{ shown, recorded time.Time }
	// prompts are the latest that dl has sent. Those from before idleAt are no longer in the agent's queue.
	prompts []sentPrompt
	idleAt  time.Time
	// workingAt is when the screen last showed a turn to begin. openedAt is the command's start, or when the
	// agent last came to rest without a turn, as after /resume. The turns from before that came with the conversation.
	workingAt, openedAt time.Time
}

type sentPrompt struct {
	transcript.Prompt
	token string
	// awaited means that its sender wants the reply.
	awaited bool
	typed   time.Time
}

func newReplies(w *watcher) *replies {
	return &replies{watcher: w, drawn: make(chan struct{}, 1), last: transcript.Turn{Outcome: transcript.NoRecord}}
}

// begin is called before the command starts. The record is then followed until ctx ends.
func (r *replies) begin(ctx context.Context, record agents.Record) {
	if !record.Known() {
		return
	}
	folder, _ := os.Getwd()
	finder, _ := transcript.NewFinder(record, folder, agentHost{r.watcher.model}) // the launch does without an extension that is missing
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finder, r.openedAt = finder, time.Now()
	changes := r.watcher.changes(ctx)
	go func() {
		for change := range changes {
			if r.note(change); change.Activity == agents.Idle {
				r.latest()
			}
		}
	}()
	go r.followScreen(ctx)
}

func (r *replies) note(change activity.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case change.Kind == activity.Works:
		r.workingAt = change.Since
	case change.Kind == activity.Rests && change.Activity == agents.Idle:
		r.openedAt = change.Since
	case change.Kind == activity.EndsTurn && change.Since.After(r.idleAt):
		r.idleAt = change.Since
	}
}

func (r *replies) screenChanged() {
	select {
	case r.drawn <- struct{}{}:
	default:
	}
}

// followScreen notices a command such as /clear. That changes no activity, and cannot be found out once the agent has gone.
func (r *replies) followScreen(ctx context.Context) {
	for pause := recordPause; ; {
		select {
		case <-r.drawn:
		case <-ctx.Done():
			return
		}
		time.Sleep(pause)
		// After dl has sent a command, the agent counts as working for a while.
		if state := r.watcher.lastUpdate().State; state.Activity != agents.Working || state.Changing {
			begun := time.Now()
			r.read()
			pause = pauseAfter(begun)
		}
	}
}

// pauseAfter keeps the looks at a record, of which one has just ended, to a small share of the time.
func pauseAfter(begun time.Time) time.Duration {
	return min(max(recordPause, 20*time.Since(begun)), recordWait)
}

// read returns the latest turn that the record has now, and stores it.
func (r *replies) read() transcript.Turn {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finder == nil {
		return r.last
	}
	c, err := r.finder.Find()
	if errors.Is(err, transcript.ErrUnnamed) && r.found {
		c, err = r.conversation.Woken(r.workingAt).Grown(), nil // the agent is ending
	}
	before := r.last
	if err != nil {
		r.last = transcript.Turn{Outcome: transcript.NoRecord, Text: err.Error()}
	} else if c != r.conversation {
		r.last = c.Last()
	}
	if r.conversation, r.found = c, err == nil; r.last != before {
		storeTurns(storedTurns{Last: r.last})
	}
	return r.last
}

// latest is read, once the record has caught up with the screen. Agents write it a moment later.
func (r *replies) latest() transcript.Turn {
	// Only the pauses count as waiting, since a host that stalls holds up the agent too.
	for waited := time.Duration(0); ; waited += lookPause {
		now, turn := r.watcher.lastUpdate(), r.read()
		if now.Kind != activity.EndsTurn {
			return turn
		}
		if r.caughtUp(now.State.Since, turn, waited >= recordWait) {
			return r.read() // it may be another caller that has caught up, since turn was read
		}
		time.Sleep(lookPause)
	}
}

// caughtUp reports whether turn is the one that the screen showed to end at that time. With giveUp it is taken to be.
func (r *replies) caughtUp(shown time.Time, turn transcript.Turn, giveUp bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	isNew := turn.Ended.After(r.openedAt) && !turn.Ended.Equal(r.written.recorded) && turn.Outcome != transcript.Silent
	if isNew || giveUp || r.finder == nil || turn.Outcome == transcript.NoRecord {
		r.written.shown, r.written.recorded = shown, turn.Ended
	}
	return r.written.shown.Equal(shown)
}

// expect notes text that is about to be typed. It returns false if a reply is wanted, and none could be read.
func (r *replies) expect(in typing.Input, state activity.State) bool {
	if in.Answer && typing.MayTypeText(state.Activity, true) && !r.awaitRecord(state) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finder == nil {
		return !in.Answer
	}
	if state.Activity == agents.Idle {
		r.idleAt = time.Now()
	}
	now := time.Now()
	p := sentPrompt{transcript.Prompt{Text: in.Text, After: now, Queued: state.Activity != agents.Idle}, in.Token, in.Answer, now}
	// The same text may not have reached the record yet, and then does so first.
	for _, earlier := range r.prompts {
		if p.Queued && earlier.Text == p.Text && !earlier.After.Before(r.idleAt) {
			p.After, p.Ahead = earlier.After, earlier.Ahead+1
		}
	}
	r.prompts = append(r.prompts[max(len(r.prompts)-maxTyped+1, 0):], p)
	return true
}

// awaitRecord waits a while until the record is found, and has the turn that the agent is working on.
func (r *replies) awaitRecord(state activity.State) (found bool) {
	for limit := time.Now().Add(recordWait); ; time.Sleep(lookPause) {
		outcome := r.latest().Outcome
		found = outcome != transcript.NoRecord
		if found && (state.Activity != agents.Working || outcome == transcript.Open) || time.Now().After(limit) {
			return found
		}
		state = r.watcher.state()
	}
}

// forget takes back an expect whose text the agent was not given.
func (r *replies) forget(token string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.prompts = slices.DeleteFunc(r.prompts, func(p sentPrompt) bool { return p.token == token })
}

// turnOf returns the turn of the input with this token, as the record has it now.
func (r *replies) turnOf(token string, atRest bool) transcript.Turn {
	last := r.read()
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.prompts, func(p sentPrompt) bool { return p.token == token })
	switch {
	case r.finder == nil:
		return transcript.Turn{Outcome: transcript.Open} // the command is ending
	case !r.found:
		return last
	case i < 0:
		return transcript.Turn{Outcome: transcript.NoTurn}
	}
	return r.turnAt(i, atRest)
}

// turnAt returns the turn of one of the prompts. r.mu is held.
func (r *replies) turnAt(i int, atRest bool) transcript.Turn {
	p := r.prompts[i].Prompt
	if i+1 < len(r.prompts) {
		p.Next = r.prompts[i+1].typed
	}
	return r.conversation.TurnOf(p, atRest)
}

// await returns that turn once it has ended, or the agent has stopped short of its end.
func (r *replies) await(ctx context.Context, token string) (transcript.Turn, error) {
	stopped := func(s activity.State) bool {
		return s.Settled() && (s.Activity == agents.Idle || s.Activity == agents.Blocked)
	}
	for pause, idleSince := recordPause, time.Now(); ; {
		// The agent may go straight on to a prompt that was queued behind this one.
		briefly, cancel := context.WithTimeout(ctx, pause)
		state, stillBusy := r.watcher.await(briefly, stopped)
		cancel()
		if ctx.Err() != nil {
			return transcript.Turn{}, ctx.Err()
		}
		idle := stillBusy == nil && state.Activity == agents.Idle
		if idle {
			r.latest()
		} else {
			idleSince = time.Now()
		}
		begun := time.Now()
		turn := r.turnOf(token, idle)
		pause = pauseAfter(begun)
		switch {
		case !turn.Ended.IsZero() && (!idle || turn.Outcome != transcript.Silent), idle && time.Since(idleSince) > recordWait:
			return turn, nil
		case idle:
			time.Sleep(lookPause)
		case stillBusy == nil:
			return transcript.Turn{Outcome: transcript.Asks, Text: state.Message}, nil
		}
	}
}

// finish stores the turns that can be asked for after the command's end. The record is not
// read after that, since another session may go on with the conversation.
func (r *replies) finish() {
	last := r.read()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finder == nil {
		return
	}
	stored := storedTurns{Last: last, Awaited: map[string]transcript.Turn{}}
	for i, p := range r.prompts {
		if p.awaited && r.found {
			stored.Awaited[p.token] = r.turnAt(i, true)
		}
	}
	storeTurns(stored)
	r.finder = nil
}
