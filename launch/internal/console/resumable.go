package console

import (
	"slices"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// maxHeld bounds the unfinished sequence that is held back. A longer one, such as
// an image, is passed on as it comes.
const maxHeld = 64 << 10

// Resumable shows output that can stop at any byte and go on later, as a session's does at a drop.
//
// It passes on only whole sequences and characters, so that a drop finds the terminal
// in a state in which a notice can be drawn. The modes stay as they are until Close.
type Resumable struct {
	console *Console

	// The console's mu guards the rest.
	tail terminal.Tail
	held []byte
	// keysOn switches the keyboard protocols back on, after Offline.
	keysOn string
	begun  bool
}

// Resumable returns the writer for such output, which takes the place of that in Streams. The caller must close it.
func (c *Console) Resumable() *Resumable {
	c.Subscribe(Subscriber{Screen: true})
	return &Resumable{console: c}
}

// Begin comes before the output of each attach, and takes the notice of a drop away. With restart,
// the output does not go on where it stopped, so the terminal is handed back and treated as a new one.
func (r *Resumable) Begin(restart bool) error {
	c := r.console
	c.started()
	defer c.wrote() // the screen is up to date again, even if no output follows
	return c.underOverlay(func() []byte {
		tidy := r.endOffline()
		if restart {
			c.scan.model.With(func(s *screen.Screen) {
				tidy = append(tidy, s.Leave(false)...)
				s.Clear()
			})
			r.tail, r.held = terminal.Tail{}, nil
		}
		r.begun = true
		return tidy
	})
}

// Write shows output, less an unfinished end.
func (r *Resumable) Write(output []byte) (n int, err error) {
	c := r.console
	defer c.wrote()
	c.lockScreen()
	defer c.mu.Unlock()
	if whole := r.cut(output); len(whole) > 0 {
		err = c.pass(whole)
	}
	return len(output), err
}

// cut returns what is held and output, up to their last whole sequence or character. It holds the rest.
func (r *Resumable) cut(output []byte) []byte {
	unfinished := r.tail.Unfinished(output)
	if len(r.held) > 0 {
		output = append(r.held, output...)
	}
	whole := len(output)
	if unfinished <= maxHeld {
		whole = max(whole-int(unfinished), 0) // its Esc may have passed as part of a long string
	}
	r.held = slices.Clip(slices.Clone(output[whole:]))
	return output[:whole]
}

// Offline shows a notice until the next Begin. Meanwhile the keyboard protocols are
// off, so that Ctrl-C is a signal again.
func (r *Resumable) Offline(text string) {
	c := r.console
	if c.opts.Size == nil {
		c.opts.Note(text)
		return
	}
	_ = c.underOverlay(func() []byte { // a terminal that has gone shows at the next output
		var keysOff string
		c.scan.withScanner(func(s *terminal.Scanner) {
			// The terminal would take them for a part of an open string.
			if start, end := s.Unfinished(); start == end && c.offline == "" {
				keysOff, r.keysOn = s.PlainKeys()
			}
		})
		c.offline = text
		return []byte(keysOff)
	})
}

// endOffline withdraws the notice, and returns the bytes that undo the rest of Offline.
func (r *Resumable) endOffline() []byte {
	keysOn := r.keysOn
	r.console.offline, r.keysOn = "", ""
	return []byte(keysOn)
}

// Close hands the terminal back. commandEnded is false if the command goes on unseen.
// A Stdout that is no terminal gets only the rest of the output.
func (r *Resumable) Close(commandEnded bool) {
	c := r.console
	c.stopGuessing()
	_ = c.underOverlay(func() []byte { // the terminal may be gone
		last := r.endOffline()
		if commandEnded {
			last = append(last, r.held...)
			c.scan.feed(r.held)
		}
		if c.opts.Size != nil && r.begun {
			c.scan.model.With(func(s *screen.Screen) { last = append(last, s.Leave(commandEnded)...) })
		}
		return last
	})
}
