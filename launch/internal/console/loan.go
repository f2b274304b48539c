package console

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// A loan waits settleTries times settleStep for the command's output to get out of the middle of a sequence.
const settleTries, settleStep = 100, 10 * time.Millisecond

// Borrower is a local program that the terminal is lent to.
type Borrower struct {
	// Type gives it input.
	Type func([]byte)
	// GiveUp is called for a Ctrl-C that comes before it has written anything.
	GiveUp func()
}

// Loan is the terminal, lent to a local program.
//
// The program has the keys at once, and they pass no filter. It gets the screen only with its first
// output, so one that opens a window leaves the command in view. While it has the screen, the
// command's output waits, as it does for any stalled terminal, and so none of it is lost.
type Loan struct {
	subscription *Subscription
	borrower     Borrower
	giveKeysBack func()
	showNotice   *time.Timer
	hasScreen    atomic.Bool

	// The console's mu guards the rest.
	waiting *notice
	scanner terminal.Scanner
	marks   mainScreenMarks
}

// CanLend reports whether there is a terminal to lend.
func (s *Subscription) CanLend() bool {
	stdin, isFile := s.console.opts.Stdin.(*os.File)
	return s.draws() && isFile && term.IsTerminal(int(stdin.Fd()))
}

// Lend lends the terminal until [Loan.Return]. waiting is the notice that shows until the program writes.
func (s *Subscription) Lend(ctx context.Context, to Borrower, waiting string) (*Loan, error) {
	l := &Loan{subscription: s, borrower: to, waiting: &notice{owner: s, text: waiting, lasting: true}}
	l.scanner.Handler = &l.marks
	var err error
	if l.giveKeysBack, err = s.console.borrowKeys(ctx, l.input); err != nil {
		return nil, err
	}
	l.showNotice = time.AfterFunc(progressAfter, func() {
		s.addNotice(func() {
			if l.waiting != nil {
				s.console.notices = slices.Insert(s.console.notices, 0, l.waiting)
			}
		})
	})
	return l, nil
}

// SetNotice replaces the text that shows until the program writes.
func (l *Loan) SetNotice(text string) {
	l.subscription.console.changeNotices(func() {
		if l.waiting != nil {
			l.waiting.text = text
		}
	})
}

// HasScreen reports whether the program has written anything.
func (l *Loan) HasScreen() bool { return l.hasScreen.Load() }

// Size returns the terminal's present size.
func (l *Loan) Size() (columns, rows int) {
	size := l.subscription.console.opts.Size()
	return size.Columns, size.Rows
}

// input passes events on. Until the program has the screen, the terminal is in the command's modes. So keys
// are then spelled as a plain terminal would, and all that the command may have had the terminal say is left out.
func (l *Loan) input(events []terminal.Event) {
	const ctrlC = 0x03
	var raw []byte
	for _, event := range events {
		fromUser := l.subscription.console.trust.fromUser(event, time.Now())
		char, isChar := event.Key.Char()
		switch isKey := event.Kind == terminal.KeyEvent; {
		case l.hasScreen.Load(), fromUser && event.Kind == terminal.PasteText:
			raw = append(raw, event.Raw...)
		case !fromUser:
		case isKey && isChar && char == ctrlC:
			l.borrower.GiveUp()
		case isKey && isChar:
			raw = append(raw, string(char)...)
		}
	}
	if len(raw) > 0 {
		l.borrower.Type(raw)
	}
}

// Write shows the program's output. Its calls must not overlap, or follow Return.
func (l *Loan) Write(output []byte) (int, error) {
	c := l.subscription.console
	if !l.hasScreen.Load() {
		l.takeScreen(output)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l.scanner.Scan(output)
	return len(output), c.flush(nil, output, nil)
}

// lockWhenSettled takes mu at a moment when the command's output is between sequences, if one comes soon.
func (c *Console) lockWhenSettled() {
	for tries := settleTries; ; tries-- {
		c.mu.Lock()
		var start, end int64
		c.scan.withScanner(func(s *terminal.Scanner) { start, end = s.Unfinished() })
		if start == end || tries == 0 {
			return
		}
		c.mu.Unlock()
		time.Sleep(settleStep)
	}
}

// takeScreen prepares the terminal for the program's first output. If that is only
// text, such as the warning of a program with a window, the notice stays as a line above it.
func (l *Loan) takeScreen(first []byte) {
	c := l.subscription.console
	c.obscured(true)
	c.lockWhenSettled()
	out := c.erase()
	c.scan.model.With(func(s *screen.Screen) { out = append(out, s.Pause()...) })
	if isOnlyText(first) {
		line := []byte("\r\n\x1b[J" + noticeLine(l.waiting.text) + "\r\n")
		l.scanner.Scan(line)
		out = append(out, line...)
	}
	c.screenBack = make(chan struct{})
	_ = c.flush(nil, out, nil) // the write that follows reports a failure
	c.mu.Unlock()
	// The answers to the command's last queries may quote it, and must not be typed into an editor.
	time.Sleep(answerEcho)
	l.hasScreen.Store(true)
}

// isOnlyText reports whether output has no escape sequences other than colours and styles.
func isOnlyText(output []byte) bool {
	return !slices.ContainsFunc(bytes.Split(output, []byte("\x1b"))[1:], func(rest []byte) bool {
		return !bytes.HasPrefix(bytes.TrimLeft(rest, "[0123456789;:"), []byte("m"))
	})
}

// Return gives the terminal back to the command, with its screen and its modes as they were.
func (l *Loan) Return() {
	defer l.giveKeysBack()
	l.showNotice.Stop()
	c := l.subscription.console
	c.mu.Lock()
	waiting := l.waiting
	l.waiting = nil
	if l.hasScreen.Load() {
		undo := l.scanner.Reset()
		c.scan.model.fit()
		c.scan.model.With(func(s *screen.Screen) { undo = append(undo, s.Resume(!l.marks.changed)...) })
		_ = c.flush(nil, undo, nil) // the command's next output reports a failed write
		close(c.screenBack)
		c.screenBack = nil
	}
	c.notices = slices.DeleteFunc(c.notices, func(n *notice) bool { return n == waiting })
	c.mu.Unlock()
	c.changeNotices(func() {})
}

// lockScreen takes mu, once no loan has the screen.
func (c *Console) lockScreen() {
	for c.mu.Lock(); c.screenBack != nil; c.mu.Lock() {
		back := c.screenBack
		c.mu.Unlock()
		<-back
	}
}

// mainScreenMarks is a [terminal.Handler] that finds out whether a program has drawn on the main screen,
// or moved its cursor to another row. One that keeps to the alternate screen has not.
type mainScreenMarks struct{ alternate, changed bool }

func (m *mainScreenMarks) note(changes bool) { m.changed = m.changed || changes && !m.alternate }

func (m *mainScreenMarks) Text(text []byte) { m.note(len(bytes.Trim(text, "\r\a\x0e\x0f")) > 0) }

func (m *mainScreenMarks) Escape(intermediate, final byte) {
	m.alternate = m.alternate && final != 'c' // a full reset
	m.note(intermediate == 0 && strings.IndexByte("cDEM", final) >= 0)
}

func (m *mainScreenMarks) CSI(params []byte, final byte) {
	modes, private := strings.CutPrefix(string(params), "?")
	if !private || final != 'h' && final != 'l' {
		m.note(strings.IndexByte("@ABEFHJKLMPSTXdefr", final) >= 0)
		return
	}
	for mode := range strings.SplitSeq(modes, ";") {
		if mode == "47" || mode == "1047" || mode == "1049" {
			m.alternate = final == 'h'
		}
	}
}

func (*mainScreenMarks) String(terminal.StringKind, []byte) {}
