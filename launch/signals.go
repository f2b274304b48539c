package launch

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// signals are the ones that would end dl. While a command runs they are the
// command's; at any other time they cancel the step in hand.
type signals chan os.Signal

func catchSignals() signals {
	s := make(signals, 4)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		// Catching one that is ignored would undo nohup.
		if !signal.Ignored(sig) {
			signal.Notify(s, sig)
		}
	}
	return s
}

// release does not wait: Stop takes four thread switches, and dl is about to exit.
func (s signals) release() { go signal.Stop(s) }

// interruptible runs step until it ends or a signal cancels it. The error for a
// signal is silent, with the status that dying of it would give.
func (s signals) interruptible(ctx context.Context, step func(context.Context) error) error {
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
		return &Error{Code: 128 + int(number)}
	}
	return err
}
