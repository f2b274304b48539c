// Package interrupt catches the signals that would end dl. While a command runs
// they are passed on to it; at any other time they cancel the step in hand.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"aid/launch/internal/fault"
)

// Signals delivers INT, TERM, HUP and QUIT.
type Signals chan os.Signal

// Catch starts catching the signals, until Release.
func Catch() Signals {
	s := make(Signals, 4)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		// Catching one that is ignored would undo nohup.
		if !signal.Ignored(sig) {
			signal.Notify(s, sig)
		}
	}
	return s
}

// Release stops catching. It does not wait, since signal.Stop takes four thread
// switches and dl is about to exit.
func (s Signals) Release() { go signal.Stop(s) }

// Run runs step until it ends or a signal cancels it. The error for a signal has
// no message, and the status that dying of the signal would give.
func (s Signals) Run(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	caught := make(chan os.Signal, 1)
	go func() {
		defer close(caught)
		select {
		case sig := <-s:
			caught <- sig
			cancel()
		case <-ctx.Done():
		}
	}()
	err := step(ctx)
	cancel()
	if number, ok := (<-caught).(syscall.Signal); ok {
		return &fault.Error{Code: 128 + int(number)}
	}
	return err
}

// Get is Run for a step that has a result. It returns the result even with an error.
func Get[T any](ctx context.Context, s Signals, step func(context.Context) (T, error)) (result T, err error) {
	err = s.Run(ctx, func(ctx context.Context) (err error) {
		result, err = step(ctx)
		return err
	})
	return result, err
}
