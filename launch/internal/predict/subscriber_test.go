package predict

import (
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/launch/internal/screen"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// desk is a console with a shell's prompt on it, between a terminal and a command that the test plays.
type desk struct {
	t       *testing.T
	console *console.Console
	streams sshhop.Streams
	// sent is what the command has got.
	sent strings.Builder

	mu       sync.Mutex // guards the rest
	terminal *screen.Screen
	written  strings.Builder
}

func (d *desk) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written.Write(p)
	d.terminal.Feed(p)
	return len(p), nil
}

// atDesk runs test once the shell has echoed "ls" over a link with that round trip.
func atDesk(t *testing.T, roundTrip time.Duration, test func(*desk)) {
	synctest.Test(t, func(t *testing.T) {
		size := screen.Size{Columns: 40, Rows: 5}
		d := &desk{t: t, terminal: screen.New(size, 0)}
		d.console = console.New(console.Options{Stdout: d, Pty: true, Size: func() screen.Size { return size }})
		defer Subscribe(t.Context(), d.console, AssumedLink(roundTrip), agents.Agent{})()
		d.streams = d.console.Streams()
		d.streams.Started()
		d.output("\x1b[H\x1b[2J$ ")
		for _, char := range []string{"l", "s"} {
			d.press(char)
			time.Sleep(roundTrip)
			d.output(char)
		}
		test(d)
		time.Sleep(time.Minute) // for the console's model to come to rest
	})
}

func (d *desk) output(text string) {
	_, _ = io.WriteString(d.streams.Output, text)
	synctest.Wait()
}

func (d *desk) press(keys string) {
	d.streams.Input(terminal.Events([]byte(keys)), terminal.RawWriter{To: &d.sent})
	synctest.Wait()
}

func (d *desk) shows(when, want string) {
	d.t.Helper()
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	if got := d.terminal.Text(); got != want {
		d.t.Errorf("%s: the terminal shows %q, want %q", when, got, want)
	}
}

func TestSubscriberDrawsUntilTheDeadline(t *testing.T) {
	atDesk(t, 100*time.Millisecond, func(d *desk) {
		d.press("o\x1b[If")
		d.shows("at once", "$ lsof")
		time.Sleep(150 * time.Millisecond)
		d.shows("with no echo", "$ ls")
		if got := d.sent.String(); got != "lso\x1b[If" {
			d.t.Errorf("the command got %q", got)
		}
	})
}

func TestSubscriberForgetsAtADrop(t *testing.T) {
	atDesk(t, 100*time.Millisecond, func(d *desk) {
		d.press("o")
		d.shows("at once", "$ lso")
		d.console.Lost()
		d.press("f")
		d.shows("offline", "$ ls")
		d.streams.Started()
		synctest.Wait()
		d.press("x")
		d.shows("back, and before an echo", "$ ls")
	})
}

func TestSubscriberGuessesNoLongPaste(t *testing.T) {
	for length := maxKeys; length < 3*maxKeys; length++ {
		atDesk(t, 100*time.Millisecond, func(d *desk) {
			d.press(strings.Repeat("x", length))
			d.shows("after a paste with no brackets", "$ ls")
		})
	}
}

func TestSubscriberAddsNothingOnAFastLink(t *testing.T) {
	atDesk(t, slowAbove, func(d *desk) {
		d.press("of")
		time.Sleep(time.Second)
		if got := d.written.String(); got != "\x1b[H\x1b[2J$ ls" {
			d.t.Errorf("the terminal got %q", got)
		}
	})
}
