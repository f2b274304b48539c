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

// ErrDetached is the cause of the error with which Run leaves a command at its DetachKey.
var ErrDetached = tty.ErrDetached

// Mute hides what is typed on stdin, if that is a terminal, until restore is
// called. It is for the time between Resumable commands, when nothing reads the keys.
// Ctrl-C still raises SIGINT, and detachKey, unless it is 0, raises SIGQUIT.
func Mute(stdin *os.File, detachKey rune) (restore func()) {
	t := tty.Of(stdin)
	if t == nil {
		return func() {}
	}
	t.MuteWithQuit(byte(detachKey))
	return t.Restore
}

// console is all that Run adds to Start. It gives a command this process's
// terminal: raw mode, the window's size, Ctrl-Z and the escape. Afterwards it
// restores the terminal's settings. It does not look at the output.
type console struct {
	keyboard, screen *tty.Terminal // behind Stdin and Stdout, or nil
	defaultSize      Size

	monitor      *monitor
	left         chan error
	releaseInput func()
	typing       lastTyping
	resizing     sync.Mutex // keeps an older size from overtaking a newer one
}

func newConsole(streams *Streams) *console {
	stdin, _ := streams.Stdin.(*os.File)
	stdout, _ := streams.Stdout.(*os.File)
	return &console{keyboard: tty.Of(stdin), screen: tty.Of(stdout), defaultSize: streams.Size, left: make(chan error, 1)}
}

// follow is m.follow, with the terminal attached.
func (c *console) follow(ctx context.Context, m *monitor) (int, error) {
	c.monitor = m
	m.left, m.onSuspend, m.toTerminal = c.left, c.suspend, c.screen != nil
	defer c.catchSignals()()
	c.resize()
	c.takeInput()
	defer func() { c.releaseInput() }() // suspend replaces it
	status, err := m.follow(ctx)
	if stageOf(err) == StageLost && c.typing.unanswered(m.out) {
		m.hop.opts.InputDropped()
	}
	if m.streams.Ended != nil {
		m.streams.Ended(m.ending(err))
	}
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
func (c *console) catchSignals() (stop func()) {
	caught := make(chan os.Signal, 2)
	signal.Notify(caught, syscall.SIGPIPE)
	if c.monitor.cmd.TTY {
		signal.Notify(caught, syscall.SIGWINCH)
	}
	stopped := make(chan struct{})
	go func() {
		defer signal.Stop(caught) // it is slow, so nothing waits for it
		for {
			select {
			case sig := <-caught:
				if sig == syscall.SIGWINCH {
					c.resize()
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
func (c *console) takeInput() {
	m := c.monitor
	if !m.cmd.TTY || c.keyboard == nil {
		c.releaseInput = m.feedInput()
		return
	}
	keys, stopReading := interruptible(m.streams.Stdin)
	if m.cmd.Resumable && m.hop.conn.lastLost().PID != 0 {
		c.keyboard.Discard() // these keys were typed while the link was down
	}
	_ = c.keyboard.Raw() // fails only once the terminal is gone
	var command io.Writer = m.attempt
	if m.cmd.Resumable && m.hop.opts.InputDropped != nil {
		command = c.typing.watch(command, m.out)
	}
	pass := tty.PassTo(command)
	if m.streams.Input != nil {
		pass = func(events []terminal.Event) { m.streams.Input(events, command) }
	}
	go tty.Relay(pass, keys, tty.Exits{Escape: m.hop.conn.escapeChar(), Detach: m.streams.DetachKey}, func(how error) { c.left <- how })
	c.releaseInput = func() {
		stopReading()
		c.keyboard.Restore()
	}
}

// suspend follows the command into the background, and returns after fg. It calls resume
// before it reads keys again, or the supervisor would swallow a line that was typed ahead.
func (c *console) suspend(resume func()) {
	if c.keyboard == nil {
		resume()
		return
	}
	c.releaseInput()
	tty.Suspend()
	c.resize()
	resume()
	c.takeInput()
}

func (c *console) resize() {
	c.resizing.Lock()
	defer c.resizing.Unlock()
	c.monitor.resize(c.size())
}

func (c *console) size() Size {
	for _, t := range []*tty.Terminal{c.keyboard, c.screen} {
		if t != nil && t.Size().Cols > 0 {
			return t.Size()
		}
	}
	return c.defaultSize
}

func (c *console) stty() []string { return sttyArgs(c.keyboard, c.size()) }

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
