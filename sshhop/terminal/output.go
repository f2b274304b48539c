package terminal

// Scanner follows a program's output on its way to a terminal. It keeps track of
// the modes that the program switches on, so that just those can be switched off
// if it cannot do so itself. The zero value is ready for use.
type Scanner struct {
	// OnString, if set, is called with the text of each complete control string,
	// such as "0;title". The text is only valid during the call. A string of more
	// than 8 KiB, such as an image, is skipped.
	OnString func(kind StringKind, text []byte)

	parser outputParser
	modes  modes
}

// Scan takes the next piece of output, which may end anywhere.
func (s *Scanner) Scan(output []byte) { s.parser.parse(output, s) }

// Reset returns the bytes that undo what is still on, and forgets it. After a
// program that tidied up there are none. A blind reset would not do: leaving an
// alternate screen that was never entered moves the cursor.
func (s *Scanner) Reset() []byte {
	var undo []byte
	// An open string would swallow all that is printed next.
	if s.parser.inString() || s.parser.state != outputText && s.modes.fullScreen() {
		undo = append(undo, can)
	}
	undo = s.modes.appendUndo(undo)
	*s = Scanner{OnString: s.OnString}
	return undo
}

func (s *Scanner) text([]byte) {}

func (s *Scanner) escape(final byte) { s.modes.escape(final) }

func (s *Scanner) csi(params []byte, final byte) { s.modes.csi(params, final) }

func (s *Scanner) controlString(kind StringKind, text []byte) {
	if s.OnString != nil {
		s.OnString(kind, text)
	}
}
