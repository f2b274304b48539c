package sshhop

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"aid/sshhop/internal/tty"
	"aid/sshhop/terminal"
)

// ErrDetached is the cause of the error with which Run leaves a command at its Keyboard's detach key.
var ErrDetached = tty.ErrDetached

// foreground is all that Run adds to Start. It gives a command this process's
// terminal: raw mode, the window's size, Ctrl-Z and the escape. Afterwards it
// restores the terminal's settings. It does not look at the output.
type foreground struct {
	keyboard, screen *tty.Terminal // behind Stdin and Stdout, or nil
	defaultSize      Size

	monitor      *monitor
	left         chan error
	releaseInput func(error)
	resizing     sync.Mutex // keeps an older size from overtaking a newer one
}

func newForeground(streams *Streams) *foreground {
	stdin, _ := streams.Stdin.(*os.File)
	stdout, _ := streams.Stdout.(*os.File)
	return &foreground{keyboard: tty.Of(stdin), screen: tty.Of(stdout), defaultSize: streams.Size, left: make(chan error, 1)}
}

// follow is m.follow, with the terminal attached.
func (f *foreground) follow(ctx context.Context, m *monitor) (int, error) {
	f.monitor = m
	m.left, m.onSuspend, m.toTerminal = f.left, f.suspend, f.screen != nil
	defer f.catchSignals()()
	f.resize()
	f.takeInput()
	status, err := m.follow(ctx)
	m.streams.Handover.withdraw()
	if m.streams.Ended != nil {
		m.streams.Ended(m.ending(err))
	}
	f.releaseInput(err)
	return status, err
}

// ending says how the command stopped showing, given the error of follow.
func (m *monitor) ending(err error) Ending {
	switch {
	case stageOf(err) == StageLost:
		return Disconnected
	case m.exit == nil || m.exit.Arg(0) > 128:
		return Interrupted
	}
	return Exited
}

// catchSignals follows the window's size until stop is called. It also catches
// SIGPIPE, which makes a closed stdout an error, and not this process's end.
func (f *foreground) catchSignals() (stop func()) {
	caught := make(chan os.Signal, 2)
	signal.Notify(caught, syscall.SIGPIPE)
	if f.monitor.cmd.TTY {
		signal.Notify(caught, syscall.SIGWINCH)
	}
	stopped := make(chan struct{})
	go func() {
		defer signal.Stop(caught) // it is slow, so nothing waits for it
		for {
			select {
			case sig := <-caught:
				if sig == syscall.SIGWINCH {
					f.resize()
				}
			case <-stopped:
				return
			}
		}
	}()
	return func() { close(stopped) }
}

// takeInput feeds the command until releaseInput is called, with the terminal
// raw if there is a pty.
func (f *foreground) takeInput() {
	m := f.monitor
	switch {
	case !m.cmd.TTY || f.keyboard == nil:
		stop := m.feedInput()
		f.releaseInput = func(error) { stop() }
	case m.streams.Keyboard != nil:
		f.releaseInput = m.streams.Keyboard.feed(m, f.relay)
		m.streams.Handover.offer()
	default:
		open := func() (io.Reader, func()) { return interruptible(m.streams.Stdin) }
		released := make(chan struct{})
		reader := tty.NewReader(open, f.relay(terminal.RawWriter{To: untilWriter{m.attempt, released}}, 0))
		_ = f.keyboard.Raw() // fails only once the terminal is gone
		reader.Start()
		m.streams.Handover.offer()
		f.releaseInput = func(error) {
			close(released)
			reader.StopAfterPaste()
			f.keyboard.Restore()
		}
	}
}

// relay returns the way from the terminal to the command: past a borrower and the exits, and through Streams.Input.
func (f *foreground) relay(to terminal.EventWriter, detachKey rune) func([]terminal.Event) {
	m, pass := f.monitor, to.WriteEvents
	if m.streams.Input != nil {
		pass = func(events []terminal.Event) { m.streams.Input(events, to) }
	}
	exits := tty.Exits{Escape: m.hop.conn.escapeChar(), Detach: detachKey}
	return m.streams.Handover.divert(tty.WatchExits(pass, exits, func(how error) { f.left <- how }))
}

// suspend follows the command into the background, and returns after fg. It calls resume
// before it reads keys again, or the supervisor would swallow a line that was typed ahead.
func (f *foreground) suspend(resume func()) {
	if f.keyboard == nil || f.monitor.streams.Keyboard != nil {
		resume()
		return
	}
	f.monitor.streams.Handover.withdraw()
	resumed := func() {}
	if suspended := f.monitor.streams.Suspended; suspended != nil {
		resumed = suspended()
	}
	f.releaseInput(nil)
	tty.Suspend()
	resumed()
	f.resize()
	resume()
	f.takeInput()
}

func (f *foreground) resize() {
	f.resizing.Lock()
	defer f.resizing.Unlock()
	f.monitor.resize(f.size())
}

func (f *foreground) size() Size {
	for _, t := range []*tty.Terminal{f.keyboard, f.screen} {
		if t != nil && t.Size().Cols > 0 {
			return t.Size()
		}
	}
	return f.defaultSize
}

// sttyFor returns the function that gives a pty its modes and size. The modes are those that the hop first found: after
// a drop the terminal is muted, and a session that starts only then would have no echo and no Enter.
func (f *foreground) sttyFor(h *Hop) func() []string {
	model := f.keyboard
	if model != nil && !h.firstTerminal.CompareAndSwap(nil, model) {
		model = h.firstTerminal.Load()
	}
	return func() []string { return sttyArgs(model, f.size()) }
}

// sttyArgs makes a pty like model, or like a usual terminal if that is nil.
func sttyArgs(model *tty.Terminal, size Size) []string {
	args := []string{"sane", "ixon", "iutf8"}
	if model != nil {
		args = model.Stty()
	}
	if size.Cols > 0 {
		args = append(args, "rows", strconv.Itoa(int(size.Rows)), "cols", strconv.Itoa(int(size.Cols)))
	}
	return args
}
