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

func (s signals) release() { signal.Stop(s) }

// interruptible runs step until it ends or a signal cancels it. The error for a
// signal is silent, with the status that dying of it would give.
func (s signals) interruptible(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := make(chan error, 1)
	go func() { result <- step(ctx) }()
	select {
	case err := <-result:
		return err
	case sig := <-s:
		cancel()
		<-result
		number, _ := sig.(syscall.Signal)
		return &Error{Code: 128 + int(number)}
	}
}
