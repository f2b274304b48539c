package sshhop

import (
	"context"
	"strings"
	"sync"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
	"aid/sshhop/terminal"
)

// This file has what the user sees of a login: its questions, progress and warnings.

func (c *connector) canAsk() bool {
	release, free := c.holdTerminal()
	release()
	return free && !c.opts.Batch && !c.opts.NoPrompt
}

// holdTerminal keeps the caller from taking the terminal until release, unless it has it already.
func (c *connector) holdTerminal() (release func(), free bool) {
	lock := c.opts.Terminal
	if lock == nil || !lock.TryRLock() {
		return func() {}, lock == nil
	}
	return lock.RUnlock, true
}

// ask puts a login's question to the user, or shows its notice.
func (c *connector) ask(ctx context.Context, q transport.Question) (string, error) {
	switch quiet := isQuiet(ctx); {
	case q.Kind == transport.Notice && quiet:
		return "", nil
	case q.Kind == transport.Notice:
		c.opts.Warn(strings.TrimSpace(terminal.Text(q.Text)))
		return "", nil
	case quiet:
		return "", transport.Fail(StageLogin, "%s wants another login, and the terminal is in use", c.dest.name()).WithHint("raise MaxSessions there")
	}
	release, free := c.holdTerminal()
	defer release()
	if !free {
		return "", transport.Fail(StageLogin, "%s wants a login, and the terminal is in use", c.dest.name())
	}
	if c.opts.Asking != nil {
		c.opts.Asking()
	}
	defer c.keyboard.Load().hold()()
	if c.opts.Question != nil {
		defer c.opts.Question()()
	}
	return tty.Ask(ctx, q)
}

// showSlowLogin returns a context with which a wait for the start-up files shows
// progress, until done is called.
func (c *connector) showSlowLogin(ctx context.Context) (_ context.Context, done func()) {
	if c.opts.Progress == nil || c.opts.Batch || isQuiet(ctx) {
		return ctx, func() {}
	}
	var (
		mu   sync.Mutex // protects the two below
		over bool
		hide func()
	)
	show := func() {
		mu.Lock()
		defer mu.Unlock()
		if !over && hide == nil {
			hide = c.opts.Progress("waiting for the shell's start-up files on " + c.dest.name())
		}
	}
	return pool.OnSlowLogin(ctx, show), func() {
		mu.Lock()
		defer mu.Unlock()
		over = true
		if hide != nil {
			hide()
		}
	}
}

// reportLogin reports that a session is ready, and any trouble with its login environment.
func (c *connector) reportLogin(sh *pool.Session) {
	switch trouble := sh.Login.Trouble; {
	case sh.Login.TimedOut && !c.warned.Swap(true):
		// Unlike other trouble this comes and goes, and the environment with it.
		c.opts.Warn(trouble + " on " + c.dest.name() + ", so their variables may be missing")
	case trouble != "":
		c.opts.Step(trouble)
	}
	if sh.Reused {
		c.opts.Step("session ready, on a connection that was already open")
	} else {
		c.opts.Step("session ready")
	}
}
