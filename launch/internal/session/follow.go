package session

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"aid/launch/internal/holder"
	"aid/sshhop"
)

// follow calls tell with the account's sessions, and again whenever they may have changed, one call at a time.
// dl's own holders report their changes. Any other is asked after each pollEvery, and so is every one if
// the holder's program cannot run there; polling then says why. It returns only with an error.
func (a *Account) follow(ctx context.Context, pollEvery time.Duration, tell func(holder.Snapshot) error, polling func(why string)) error {
	var poller sync.WaitGroup
	defer poller.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a.seen.load()
	m := &merger{account: a, tell: a.lendingAgent(tell), due: make(chan struct{}, 1)}
	poller.Go(func() { cancel(m.poll(ctx, pollEvery)) })
	err := a.stream(ctx, func(s holder.Snapshot) error { return m.update(func() { m.streamed = s }) })
	if why, ok := errors.AsType[*holder.UnavailableError](err); ok {
		polling(why.Why)
		m.pollAll()
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// streamFromHolders is the Account's stream unless the workspace is stopped. It copies the holder's program there if need be, but
// lists the sessions first, since that may be all that a wait needs.
func (a *Account) streamFromHolders(ctx context.Context, tell func(holder.Snapshot) error) error {
	program, err := a.program()
	if err != nil {
		return err
	}
	err = program.Follow(ctx, a.holders, tell)
	missing, ok := errors.AsType[*holder.MissingError](err)
	if !ok {
		return err
	}
	sessions, err := a.driver.Survey(ctx, a.holders, "")
	if err == nil {
		err = tell(holder.Snapshot{Sessions: holder.WithoutRemoved(sessions), Whole: true})
	}
	if err != nil {
		return err
	}
	if err := missing.Install(ctx); sshhop.Dropped(err) || ctx.Err() != nil {
		return err
	} else if err != nil {
		return &holder.UnavailableError{Why: err.Error()}
	}
	return program.Follow(ctx, a.holders, tell)
}

// merger joins the sessions that report their changes with those that must be asked.
type merger struct {
	account *Account
	tell    func(holder.Snapshot) error
	// due has a value while a poll is needed.
	due chan struct{}

	mu       sync.Mutex // guards the rest, and tell
	streamed holder.Snapshot
	polled   []Session
	pollsAll bool
}

// update applies a change, and tells the result.
func (m *merger) update(change func()) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	merged, needsPoll := m.merged()
	if needsPoll {
		nudge(m.due)
	}
	if merged.Whole {
		m.account.seen.replace(merged.Sessions)
	}
	return m.tell(merged)
}

func (m *merger) merged() (merged holder.Snapshot, needsPoll bool) {
	if m.pollsAll {
		return holder.Snapshot{Sessions: slices.Clone(m.polled), Whole: true}, true
	}
	merged.Whole = m.streamed.Whole
	for _, s := range m.streamed.Sessions {
		if m.account.isPolled(s) {
			i := slices.IndexFunc(m.polled, func(other Session) bool { return other.ID == s.ID })
			if i < 0 {
				merged.Whole, needsPoll = false, true
				continue
			}
			s = m.polled[i]
			needsPoll = needsPoll || s.State == holder.Running
		}
		merged.Sessions = append(merged.Sessions, s)
	}
	return merged, needsPoll
}

func (m *merger) pollAll() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pollsAll, m.polled = true, m.streamed.Sessions
	nudge(m.due)
}

func (m *merger) poll(ctx context.Context, every time.Duration) error {
	for {
		select {
		case <-m.due:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		sessions, err := m.account.driver.Survey(ctx, m.account.holders, "")
		if err == nil {
			err = m.update(func() { m.polled = holder.WithoutRemoved(sessions) })
		}
		if err != nil {
			return err
		}
		sleep(ctx, every)
	}
}

// nudge puts a value in a channel that has room for one, unless it is there.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
