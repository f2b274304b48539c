package picker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"aid/launch/cli/internal/foreground"
)

// view is a list, in one of the ways to show it.
type view interface {
	// frame returns what takes the screen, and what gives it back.
	frame() (before, after string)
	render(width, height int) string
	// press takes one key, and reports the choice once it is made.
	press(key rune) (choice string, done bool)
}

// show keeps a view on the terminal until the choice is made. It draws after each key, resize and value from changed.
func show(ctx context.Context, tty *os.File, out io.Writer, v view, changed <-chan struct{}) (string, error) {
	s := &screen{fd: int(tty.Fd()), out: out, view: v}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGCONT)
	defer signal.Stop(signals)
	if err := s.take(); err != nil {
		return "", err
	}
	defer s.release()

	// The reader waits to hear whether each key was the last, so that it takes none too many.
	keys, wasLast := make(chan rune), make(chan bool)
	go readKeys(byteReader{tty}, func(key rune) bool {
		keys <- key
		return <-wasLast
	})
	for {
		s.draw()
		var err error
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-changed:
		case sig := <-signals:
			// While this process was stopped, a shell may have changed the modes and the screen.
			if s.drawn = ""; sig == syscall.SIGCONT {
				err = s.resume(ctx)
			}
		case key := <-keys:
			choice, done := v.press(key)
			if key == keySuspend {
				s.release()
				if err = foreground.Suspend(ctx, s.fd); err == nil {
					err = s.take()
				}
			}
			if wasLast <- done || err != nil; done {
				return choice, nil
			}
		}
		if err != nil {
			return "", err
		}
	}
}

// screen is the terminal while it shows a view.
type screen struct {
	fd   int
	out  io.Writer
	view view
	// found has the modes to go back to. It is nil while the terminal is released.
	found *term.State
	drawn string
}

func (s *screen) take() (err error) {
	if s.found, err = term.MakeRaw(s.fd); err == nil {
		before, _ := s.view.frame()
		fmt.Fprint(s.out, before)
		s.drawn = ""
	}
	return err
}

func (s *screen) release() {
	if s.found == nil {
		return
	}
	_, after := s.view.frame()
	fmt.Fprint(s.out, after)
	if foreground.IsOurs(s.fd) {
		_ = term.Restore(s.fd, s.found) // fails only if the terminal is gone
	}
	s.found = nil
}

func (s *screen) resume(ctx context.Context) error {
	if !foreground.IsOurs(s.fd) {
		if err := foreground.Suspend(ctx, s.fd); err != nil {
			return err
		}
	}
	_, err := term.MakeRaw(s.fd)
	return err
}

func (s *screen) draw() {
	width, height, _ := term.GetSize(s.fd) // the usual size will do
	if picture := s.view.render(cmp.Or(width, 80), cmp.Or(height, 24)); picture != s.drawn {
		fmt.Fprint(s.out, picture)
		s.drawn = picture
	}
}
