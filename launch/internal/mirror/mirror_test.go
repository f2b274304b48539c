package mirror

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var errDropped = errors.New("dropped")

// fake logs each call. Its events come from the test.
type fake struct {
	here, there, turnEnds, drops chan struct{}

	mu     sync.Mutex // for the rest
	log    []string
	inTurn bool
	// refused has the calls that fail.
	refused []string
}

func (f *fake) add(word string) (inTurn bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.log = append(f.log, word); slices.Contains(f.refused, word) {
		return false, errors.New(word + "-conflict")
	}
	return f.inTurn, nil
}

func watch(ctx context.Context, changes, drops chan struct{}, changed func()) error {
	for {
		changed()
		select {
		case <-changes:
		case <-drops:
			return errDropped
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (f *fake) WatchHere(ctx context.Context, changed func()) error {
	return watch(ctx, f.here, nil, changed)
}

func (f *fake) WatchThere(ctx context.Context, changed func()) error {
	return watch(ctx, f.there, f.drops, changed)
}

func (f *fake) Push(context.Context) (bool, error) { return f.add("push") }
func (f *fake) Dropped(err error) bool             { return errors.Is(err, errDropped) }
func (f *fake) Current()                           { _, _ = f.add("CURRENT") }
func (f *fake) Paused(why error)                   { _, _ = f.add("PAUSED:" + why.Error()) }

func (f *fake) Pull(context.Context) error {
	_, err := f.add("pull")
	return err
}

func (f *fake) Reconnect(context.Context) error {
	_, _ = f.add("reconnect")
	return nil
}

func (f *fake) AwaitTurns(ctx context.Context) error {
	select {
	case <-f.turnEnds:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func TestWhenToTransfer(t *testing.T) {
	for _, c := range []struct{ name, events, want string }{
		{"idle", "hour", ""},
		{"each side alone", "here there", "push pull"},
		{"a turn holds up pushes only", "turn here here there end", "push pull push"},
		{"a passing failure is not said", "refuse there allow second", "pull pull"},
		{"a conflict is said once", "refuse here second there allow here", "push pull push pull PAUSED:pull-conflict push pull push pull CURRENT"},
		{"and again the next time", "refuse there there allow there refuse there there", "pull pull PAUSED:pull-conflict pull CURRENT pull pull PAUSED:pull-conflict"},
		{"nor a passing reason during a pause", "refuse there there pushonly here allow second", "pull pull PAUSED:pull-conflict push pull push CURRENT"},
		{"a new reason that lasts is said", "refuse there there pushonly here second", "pull pull PAUSED:pull-conflict push pull push pull PAUSED:push-conflict"},
		{"a drop", "drop here", "reconnect push pull CURRENT push"},
		{"a drop in a pause", "refuse there there drop second", "pull pull PAUSED:pull-conflict reconnect push pull push pull"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{here: make(chan struct{}), there: make(chan struct{}), turnEnds: make(chan struct{}), drops: make(chan struct{})}
			go func() { _ = Run(t.Context(), f, f) }()
			for event := range strings.FieldsSeq(c.events) {
				synctest.Wait()
				f.mu.Lock()
				f.inTurn = event == "turn" || f.inTurn && event != "end"
				if calls, ok := map[string][]string{"refuse": {"push", "pull"}, "pushonly": {"push"}, "allow": nil}[event]; ok {
					f.refused = calls
				}
				f.mu.Unlock()
				if to := map[string]chan struct{}{"here": f.here, "there": f.there, "end": f.turnEnds, "drop": f.drops}[event]; to != nil {
					to <- struct{}{}
				}
				time.Sleep(map[string]time.Duration{"second": time.Second, "hour": time.Hour}[event])
			}
			synctest.Wait()
			f.mu.Lock()
			defer f.mu.Unlock()
			if got, want := strings.Join(f.log, " "), strings.TrimSpace("push pull CURRENT "+c.want); got != want {
				t.Errorf("%s: got %q, want %q", c.name, got, want)
			}
		})
	}
}
