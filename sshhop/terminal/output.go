package terminal

import "slices"

// Scanner follows a program's output on its way to a terminal. It keeps track of
// the modes that the program switches on, the colours that it changes, its title and
// its reports of its state. So just those can be undone if the program cannot do so
// itself, or be set on another terminal. The zero value is ready for use.
type Scanner struct {
	// Handler, if set, is given each part of the output too.
	Handler Handler

	parser outputParser
	modes  modes
	status status
}

// Scan takes the next piece of output, which may end anywhere.
func (s *Scanner) Scan(output []byte) { s.parser.parse(output, (*follower)(s)) }

// Unfinished returns the offsets, in all the output so far, of the sequence or the
// character that it ends in the middle of. If there is none, both are its length.
func (s *Scanner) Unfinished() (start, end int64) { return s.parser.unfinished() }

// Sequence returns the offsets of the sequence that the Handler is being given.
func (s *Scanner) Sequence() (start, end int64) { return s.parser.start, s.parser.offset }

// Replay returns the bytes that give a fresh terminal the same modes, colours, title
// and state reports. If the alternate screen is showing, they switch to it.
func (s *Scanner) Replay() []byte { return s.status.appendReplay(s.modes.appendReplay(nil)) }

// WantsPastes reports whether the program has asked for pastes to be bracketed.
func (s *Scanner) WantsPastes() bool { return slices.Contains(s.modes.changed, bracketedPaste) }

// Encode returns the bytes that a terminal in the program's modes sends for a key:
// an arrow, a character, or a character with Ctrl.
func (s *Scanner) Encode(k Key) []byte { return s.modes.encode(k) }

// PlainKeys returns the bytes that switch the program's keyboard protocols off for
// a while, so that Ctrl-C is a signal again, and those that switch them back on.
func (s *Scanner) PlainKeys() (off, on string) { return s.modes.plainKeys() }

// ClearStatus returns the bytes that withdraw the program's reports of its state
// and its progress. They are for a program that is left before its end, whose
// pane would otherwise seem to be working for ever.
func (s *Scanner) ClearStatus() []byte { return s.status.appendClear(nil) }

// Reset returns the bytes that undo the modes and colours that are still on, and forgets
// all the output. After a program that tidied up there are none. A blind reset would
// not do: leaving an alternate screen that was never entered moves the cursor.
func (s *Scanner) Reset() []byte {
	var undo []byte
	// An open string would swallow all that is printed next.
	if s.parser.inString() || s.parser.state != outputText && s.modes.fullScreen() {
		undo = append(undo, can)
	}
	undo = s.modes.appendUndo(undo)
	*s = Scanner{Handler: s.Handler}
	return undo
}

// follower is a Scanner as the Handler of its own parser.
type follower Scanner

func (f *follower) Text(p []byte) {
	if f.Handler != nil && len(p) > 0 {
		f.Handler.Text(p)
	}
}

func (f *follower) Escape(intermediate, final byte) {
	if intermediate == 0 {
		f.modes.escape(final)
	}
	if f.Handler != nil {
		f.Handler.Escape(intermediate, final)
	}
}

func (f *follower) CSI(params []byte, final byte) {
	f.modes.csi(params, final)
	if f.Handler != nil {
		f.Handler.CSI(params, final)
	}
}

func (f *follower) String(kind StringKind, text []byte) {
	if kind == OSC {
		f.modes.osc(text)
		f.status.osc(text)
	}
	if f.Handler != nil {
		f.Handler.String(kind, text)
	}
}

// InFrame reports whether the program has begun a synchronized frame and not yet ended it.
func (s *Scanner) InFrame() bool { return slices.Contains(s.modes.changed, synchronizedOutput) }

// CursorVisible reports whether the cursor shows.
func (s *Scanner) CursorVisible() bool { return !slices.Contains(s.modes.changed, showCursor) }
