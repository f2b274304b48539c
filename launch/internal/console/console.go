// Package console is the user's terminal for the length of one launch.
//
// A command's output passes through it unaltered, and is scanned once. Whoever needs to
// know the screen, show a notice or a guess, or filter the input subscribes, and parses nothing itself.
// Until a subscriber asks for the screen there is no model of it, and the scan follows only
// the modes that may have to be reset.
package console

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/term"

	"aid/launch/internal/screen"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// Options describes the caller's streams.
type Options struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Size returns the present size of the terminal behind Stdout. It is nil if there is none.
	Size func() screen.Size
	// Pty means that the command gets a pty.
	Pty bool
	// Note prints a line of dl's own. It takes the notices that cannot be drawn.
	Note func(string)
}

// SizeOf returns the [Options.Size] for a file.
func SizeOf(stdout *os.File) func() screen.Size {
	if !term.IsTerminal(int(stdout.Fd())) {
		return nil
	}
	return func() screen.Size {
		columns, rows, _ := term.GetSize(int(stdout.Fd())) // a model with no size takes the usual one
		return screen.Size{Columns: columns, Rows: rows}
	}
}

// Console is one launch's terminal. It outlasts retries and reconnects.
type Console struct {
	opts          Options
	out           io.Writer
	subscriptions atomic.Pointer[[]*Subscription]
	scan          scan
	trust         trust
	guesses       guesses
	handover      sshhop.Handover
	// borrowKeys is the handover's Borrow, unless a test has replaced it.
	borrowKeys func(context.Context, func([]terminal.Event)) (giveBack func(), err error)

	// mu keeps the writes in order, and guards the rest. A stalled terminal holds it,
	// so neither the input nor a reader of the screen may wait for it.
	mu sync.Mutex
	// overlay is the notice or the guesses that are drawn over the command's screen, or nil.
	overlay *screen.Overlay
	// notices begins with the one whose turn it is.
	notices []*notice
	// offline is shown while there is no other notice, unless it is "".
	offline string
	// screenBack is nil unless a [Loan] has the screen, and is closed when that is returned.
	screenBack chan struct{}
}

// New returns a Console with no subscriber. It starts nothing.
func New(opts Options) *Console {
	c := &Console{opts: opts, out: terminal.Writer(opts.Stdout)}
	c.borrowKeys = c.handover.Borrow
	c.subscriptions.Store(new([]*Subscription))
	return c
}

// CanDraw reports whether the command draws on a terminal, where notices can be drawn over it.
func (c *Console) CanDraw() bool { return c.opts.Pty && c.opts.Size != nil }

// Streams returns where to show a command. It serves those who have subscribed by now.
func (c *Console) Streams() sshhop.Streams {
	streams := sshhop.Streams{
		Stdin: c.opts.Stdin, Stdout: c.opts.Stdout, Stderr: c.opts.Stderr, Input: c.inputChain(), Handover: &c.handover,
		Started: c.started, Suspended: c.suspend, Ended: c.ended,
	}
	if c.CanDraw() || c.scan.model != nil {
		streams.Output = writerFunc(c.show)
	}
	if !c.opts.Pty && c.scan.model != nil {
		streams.Stderr = writerFunc(c.showStderr)
	}
	return streams
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// show writes a piece of the command's output to the terminal.
func (c *Console) show(output []byte) (int, error) {
	defer c.wrote()
	c.lockScreen()
	defer c.mu.Unlock()
	if err := c.pass(output); err != nil {
		return 0, err
	}
	return len(output), nil
}

// showStderr writes the other stream of a command with no pty, which the screen shows too.
func (c *Console) showStderr(output []byte) (int, error) {
	defer c.wrote()
	c.scan.feed(output)
	return terminal.Writer(c.opts.Stderr).Write(output)
}

// ended hands the terminal back. After a drop it also starts a new line, for the error that follows.
func (c *Console) ended(how sshhop.Ending) {
	if how != sshhop.Disconnected || !c.CanDraw() {
		c.Reset(how == sshhop.Exited)
		return
	}
	c.stopGuessing()
	_ = c.underOverlay(c.scan.leave) // the terminal may be gone
}

// Reset takes the guesses away, and switches off the modes that the command has left on. Unless the
// command exited by itself, it also withdraws its reports of its state. With nothing to undo it
// does not wait for a stalled terminal.
func (c *Console) Reset(exited bool) {
	if !c.CanDraw() {
		return
	}
	c.stopGuessing()
	var undo []byte
	c.scan.withScanner(func(s *terminal.Scanner) {
		if !exited {
			undo = s.ClearStatus()
		}
		undo = slices.Concat(s.Reset(), undo)
	})
	if len(undo) > 0 {
		_ = c.underOverlay(func() []byte { return c.scanned(undo) }) // the terminal may be gone
	}
}
