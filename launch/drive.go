package launch

import (
	"context"
	"errors"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/session"
	"aid/launch/internal/spelling"
	"aid/launch/internal/typing"
	"aid/sshhop"
)

// driveSession runs a verb on the named session of the request's workspace.
func driveSession(ctx context.Context, c Caller, req Request, name string, verb func(context.Context, *session.Account) error) error {
	if err := spelling.CheckJob(name); err != nil {
		return err
	}
	return runSessionVerb(ctx, c, req, verb)
}

// PeekOptions says what Peek returns.
type PeekOptions struct {
	// Lines is how many of the last lines, or 0 for the screen.
	Lines int
	// ANSI keeps the colours and styles.
	ANSI bool
}

// Peek returns what a persistent session shows, as text. It changes nothing.
func Peek(ctx context.Context, c Caller, req Request, name string, opts PeekOptions) (text string, err error) {
	if opts.Lines < 0 || opts.Lines > session.MaxPeek {
		return "", fault.New(fault.Usage, "cannot show %d lines", opts.Lines).WithHint("a session keeps up to 10000")
	}
	err = driveSession(ctx, c, req, name, func(ctx context.Context, account *session.Account) (err error) {
		text, err = account.Peek(ctx, name, opts.Lines, opts.ANSI)
		return err
	})
	return text, err
}

// Answer returns the last whole reply of a persistent session's agent, as it wrote it.
func Answer(ctx context.Context, c Caller, req Request, name string) (text string, err error) {
	err = driveSession(ctx, c, req, name, func(ctx context.Context, account *session.Account) (err error) {
		text, err = account.Answer(ctx, name)
		return err
	})
	return text, err
}

// Ask is SendText, and then returns the agent's reply to that text. timeout is 0 for no limit.
func Ask(ctx context.Context, c Caller, req Request, name, text string, timeout time.Duration) (answer string, err error) {
	input, err := session.TextInput(text)
	if err != nil {
		return "", err
	}
	ctx, cancel := withLimit(ctx, timeout)
	defer cancel()
	err = driveSession(ctx, c, req, name, func(ctx context.Context, account *session.Account) (err error) {
		answer, err = account.Ask(ctx, name, input)
		return err
	})
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", fault.New(fault.Limit, "no reply after %s", timeout).
			WithHint("the session goes on, and may have the text; use dl wait, and then dl peek --answer")
	}
	return answer, err
}

// withLimit ends a context after timeout, or with 0 only when it is cancelled.
func withLimit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout > 0 {
		return context.WithTimeout(ctx, timeout)
	}
	return context.WithCancel(ctx)
}

// SendText types text and Enter into a persistent session. It refuses while the session shows a question.
func SendText(ctx context.Context, c Caller, req Request, name, text string) error {
	input, err := session.TextInput(text)
	if err != nil {
		return err
	}
	return send(ctx, c, req, name, input)
}

// SendKeys presses keys in a persistent session. Each is named as for dl send --key.
func SendKeys(ctx context.Context, c Caller, req Request, name string, keys []string) error {
	input, err := session.KeysInput(keys)
	if err != nil {
		return err
	}
	return send(ctx, c, req, name, input)
}

func send(ctx context.Context, c Caller, req Request, name string, input typing.Input) error {
	return driveSession(ctx, c, req, name, func(ctx context.Context, account *session.Account) error { return account.Send(ctx, name, input) })
}

// WaitOptions says what Wait waits for.
type WaitOptions struct {
	// For holds idle, blocked or ended. None means all three.
	For []string
	// Timeout is 0 for no limit.
	Timeout time.Duration
	// Details fills in the result's Git and Answer.
	Details bool
}

// Waited is the session that ended a wait.
type Waited = session.WaitedItem

// Wait returns once a persistent session has stopped working. With no name that is
// any session of the request's workspace, and with no workspace either, any at all.
func Wait(ctx context.Context, c Caller, req Request, name string, opts WaitOptions) (Waited, error) {
	wait := session.Wait{Name: name, Details: opts.Details}
	for _, event := range opts.For {
		wait.For = append(wait.For, session.Event(event))
	}
	if err := wait.Check(); err != nil {
		return Waited{}, err
	}
	ctx, cancel := withLimit(ctx, opts.Timeout)
	defer cancel()
	signals := interrupt.Catch()
	defer signals.Release()
	result, err := interrupt.Get(ctx, signals, func(ctx context.Context) (session.Waited, error) {
		if name == "" {
			var standing sshhop.Standing
			defer standing.Close()
			places, err := placesOf(ctx, c, req, &standing)
			if err != nil {
				return session.Waited{}, err
			}
			return places.Wait(ctx, wait)
		}
		t, err := identify(ctx, c, req, forSessions)
		if err != nil {
			return session.Waited{}, err
		}
		return waitAt(ctx, t, wait)
	})
	switch {
	case err != nil && opts.Timeout > 0 && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Waited{}, fault.New(fault.Limit, "still waiting after %s", opts.Timeout).WithHint("the session goes on; dl ps shows what it is doing")
	case err != nil:
		return Waited{}, verbError(err)
	}
	return result.Report(), nil
}

func waitAt(ctx context.Context, t target, wait session.Wait) (result session.Waited, err error) {
	err = withSessions(ctx, t, func(account *session.Account) (err error) {
		result, err = account.Wait(ctx, wait)
		return err
	})
	return result, err
}
