package daemon

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/pollfile"
	"aid/launch/internal/screen"
	"aid/launch/internal/typing"
	"aid/sshhop/terminal"
)

// typist types what dl send has sent, one input at a time.
type typist struct {
	console console
	watcher *watcher
	replies *replies

	mu sync.Mutex // held for a whole input; guards done
	// done has the latest inputs that were typed, or begun.
	done []typed
}

type typed struct {
	token   string
	receipt typing.Receipt
}

// send types an input once the command is ready for it. ctx withdraws an input of which nothing is typed yet.
// ended is closed at the command's end.
func (t *typist) send(ctx context.Context, ended <-chan struct{}, in typing.Input) (typing.Receipt, error) {
	ready := activity.State.Settled
	if len(in.Keys) > 0 {
		ready = func(s activity.State) bool { return !s.Starting }
	}
	// Wait before taking the lock, so that text which is still waiting does not hold up a key.
	if _, err := t.watcher.await(ctx, ready); err != nil {
		return typing.Receipt{}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.done, func(d typed) bool { return d.token == in.Token }); i >= 0 {
		return t.done[i].receipt, nil
	}
	if t.awaitPasteEnd() != nil {
		return typing.Receipt{Result: typing.Unread}, nil
	}
	state, err := t.watcher.await(ctx, ready)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return typing.Receipt{}, err
	}
	var receipt typing.Receipt
	if in.Text != "" {
		if !t.replies.expect(in, state) {
			return typing.Receipt{Result: typing.Unanswerable}, nil
		}
		defer func() {
			if receipt.Result != typing.Typed {
				t.replies.forget(in.Token)
			}
		}()
	}
	switch {
	case len(in.Keys) > 0:
		receipt, err = t.pressKeys(in.Keys, state)
	case t.watcher.promptBox().Known():
		if receipt, err = t.submit(ctx, in.Text, ended); errors.Is(err, context.Canceled) {
			return receipt, err // a copy that is sent after a drop is still to be typed
		}
	case !typing.MayTypeText(state.Activity, t.watcher.hasRules()):
		return typing.Receipt{Result: typing.Refused, Reading: state.Reading}, nil
	default:
		receipt, err = t.typeText(in.Text, state)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		receipt, err = typing.Receipt{Result: typing.Unread}, nil
	}
	t.done = append(t.done[max(len(t.done)-maxTyped+1, 0):], typed{in.Token, receipt})
	return receipt, err
}

// awaitPasteEnd lets a terminal's paste end, or closes it. An agent shows it only then, and a send must see that draft.
func (t *typist) awaitPasteEnd() error {
	if !t.console.input.inPaste() {
		return nil
	}
	before := t.drawn()
	if err := t.console.write(nil); err != nil {
		return err
	}
	if t.console.awaitRead(); t.watcher.hasRules() {
		t.awaitDrawing(before)
		time.Sleep(keyPause)
	}
	return nil
}

// submit puts text in an agent's prompt box, and sees that the agent takes it.
func (t *typist) submit(ctx context.Context, text string, ended <-chan struct{}) (typing.Receipt, error) {
	w, submission := t.watcher, typing.Submit(text)
	var before activity.Transcript
	for last := typing.Wait; ; {
		if last == typing.Wait && ctx.Err() != nil {
			return typing.Receipt{}, ctx.Err()
		}
		look, finished := w.lookAtBox()
		step, receipt := submission.Next(time.Now(), look)
		var err error
		switch step {
		case typing.Wait:
			select {
			case <-ended:
				return submission.AtEnd(), nil
			case <-time.After(lookPause):
				continue
			}
		case typing.Paste:
			before, err = finished, t.paste(text)
		case typing.PressEnter:
			w.tell(func(now time.Time) {
				w.before = new(cmp.Or(finished, before))
				w.prompted(now, text)
			})
			err = t.press(terminal.Key{Code: typing.Enter})
			t.console.awaitRead()
		case typing.Stop:
			w.tell(func(now time.Time) {
				if receipt.Result == typing.Untaken {
					w.tracker.Dropped()
				} else if receipt.Result == typing.Typed && w.tracker.AwaitsTurn() {
					w.tracker.Prompted(now, graceFor(text)) // the grace counts from when it was taken
				}
			})
			return receipt, nil
		}
		if last = step; err != nil {
			return typing.Receipt{}, err
		}
	}
}

// graceFor is how long the turn for text may take to begin.
func graceFor(text string) time.Duration {
	if typing.IsCommand(text) {
		return activity.PossibleTurn
	}
	return activity.NextTurn
}

func (t *typist) wantsPastes() (wants bool) {
	t.watcher.model.With(func(model *screen.Screen) { wants = model.Scanner().WantsPastes() })
	return wants
}

// paste types text, and waits a while for it to be read: agents take an Enter that
// they read together with the text for a part of it.
func (t *typist) paste(text string) error {
	if text = t.watcher.promptBox().Shield(text); t.wantsPastes() {
		text = terminal.PasteStartMarker + text + terminal.PasteEndMarker
	}
	if err := t.console.write([]byte(text)); err != nil {
		return err
	}
	t.console.awaitRead()
	return nil
}

// typeText is for a program whose prompt box is not known. It types text, and then
// Enter unless a question has come up in between.
func (t *typist) typeText(text string, state activity.State) (typing.Receipt, error) {
	before := t.drawn()
	if err := t.paste(text); err != nil {
		return typing.Receipt{}, err
	}
	if t.wantsPastes() && t.watcher.hasRules() {
		t.awaitDrawing(before)
	}
	time.Sleep(keyPause)
	if now := t.watcher.state(); now.Activity == agents.Blocked {
		return typing.Receipt{Result: typing.Interrupted, Reading: now.Reading}, nil
	}
	if state.Activity != agents.Unknown {
		t.watcher.tell(func(now time.Time) { t.watcher.prompted(now, text) })
	}
	return typing.Receipt{Result: typing.Typed}, t.press(terminal.Key{Code: typing.Enter})
}

// drawn returns how much output the screen shows.
func (t *typist) drawn() (offset int64) {
	t.watcher.model.With(func(model *screen.Screen) { offset = model.Offset() })
	return offset
}

// awaitDrawing waits a while for an agent to show a paste. gemini takes an Enter
// for a line feed until just after that, which on a busy machine is long after it has read the paste.
func (t *typist) awaitDrawing(before int64) {
	for limit := time.Now().Add(drawWait); t.drawn() == before && time.Now().Before(limit); {
		time.Sleep(readPause)
	}
}

func (t *typist) pressKeys(names []string, state activity.State) (typing.Receipt, error) {
	if state.Activity == agents.Blocked {
		time.Sleep(time.Until(state.Since.Add(typing.DialogGuard)))
	}
	for i, name := range names {
		key, err := typing.ParseKey(name)
		if err != nil {
			return typing.Receipt{}, err
		}
		if i > 0 {
			t.console.awaitRead()
			time.Sleep(keyPause)
		}
		t.expectEffect(key, t.watcher.state().Activity)
		if err := t.press(key); err != nil {
			return typing.Receipt{}, err
		}
	}
	return typing.Receipt{Result: typing.Typed}, nil
}

// expectEffect tells the tracker what a key may bring about.
func (t *typist) expectEffect(key terminal.Key, doing agents.Activity) {
	isArrow := terminal.KeyUp <= key.Code && key.Code <= terminal.KeyLeft
	t.watcher.tell(func(now time.Time) {
		if doing == agents.Idle {
			// Whoever presses keys has taken over from a prompt that began no turn.
			t.watcher.before = nil
			t.watcher.tracker.Require(false)
		}
		switch {
		case doing == agents.Blocked && !isArrow:
			t.watcher.tracker.Answered(now)
		case doing == agents.Idle && key.Code == typing.Enter:
			t.watcher.tracker.Prompted(now, activity.PossibleTurn)
		}
	})
}

func (t *typist) press(key terminal.Key) error {
	var input []byte
	t.watcher.model.With(func(model *screen.Screen) { input = model.Scanner().Encode(key) })
	return t.console.write(input)
}

// write gives the command input. It fails with os.ErrDeadlineExceeded if the command takes none for long.
func (c console) write(input []byte) error { return c.writeWithin(input, unreadAfter) }

// writeWithin goes on for as long as the command takes some of the input within patience.
func (c console) writeWithin(input []byte, patience time.Duration) error {
	if modes, err := pollfile.Modes(c.slave); err == nil && modes.Lflag&unix.ICANON != 0 {
		input = flushLongLines(input, modes.Cc[unix.VEOF])
	}
	return c.input.interject(input, pasteStall, func() (int, error) { return c.writeWhileTaken(input, patience) })
}

// writeWhileTaken writes input, unless the command takes none of it for as long as patience.
func (c console) writeWhileTaken(input []byte, patience time.Duration) (written int, _ error) {
	defer c.master.SetWriteDeadline(time.Time{}) //nolint:errcheck // it cannot fail on a pty
	raw, err := c.master.SyscallConn()
	if err != nil {
		return 0, err
	}
	var failed error
	_ = c.master.SetWriteDeadline(time.Now().Add(patience))
	err = raw.Write(func(fd uintptr) (done bool) {
		for written < len(input) && failed == nil {
			switch n, err := unix.Write(int(fd), input[written:]); {
			case errors.Is(err, unix.EAGAIN):
				return false
			case err == nil:
				written += n
				_ = c.master.SetWriteDeadline(time.Now().Add(patience))
			case !errors.Is(err, unix.EINTR):
				failed = err
			}
		}
		return true
	})
	return written, cmp.Or(err, failed)
}

// flushLongLines puts the end-of-file character into each line that is longer than
// a pty in canonical mode holds. In mid-line, that only hands over the text so far.
func flushLongLines(input []byte, eof byte) (out []byte) {
	for line := range bytes.Lines(input) {
		for ; len(line) > maxCanonicalLine; line = line[maxCanonicalLine:] {
			out = append(append(out, line[:maxCanonicalLine]...), eof)
		}
		out = append(out, line...)
	}
	return out
}

// awaitRead waits a while for the command to read the input that it has been given.
func (c console) awaitRead() {
	for limit := time.Now().Add(readWait); time.Now().Before(limit); time.Sleep(readPause) {
		if ready, err := unix.Poll([]unix.PollFd{{Fd: int32(c.slave.Fd()), Events: unix.POLLIN}}, 0); ready == 0 && err == nil {
			return
		}
	}
}
