package console

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"aid/sshhop/terminal"
)

// answerEcho is how long after a terminal's answer the input is not taken for the user's.
const answerEcho = 100 * time.Millisecond

// trust tells the user's input from what a program may have had the terminal say.
//
// An answer that is a string can quote the program, as a report of the title does. An
// Esc in the quote ends the string early, and the rest then reads as keys or a paste.
// So nothing that closely follows such an answer counts, and it is only passed on.
type trust struct {
	mu         sync.Mutex // guards doubtUntil, since the input of two runs of the command may overlap
	doubtUntil time.Time
}

// fromUser reports whether an event that arrives now is surely a key or a paste of the user's.
func (t *trust) fromUser(event terminal.Event, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	doubted := now.Before(t.doubtUntil)
	if isStringAnswer(event) {
		t.doubtUntil = now.Add(answerEcho)
	}
	return event.Kind != terminal.Report && !doubted
}

// plainAnswers are the starts of the answers that never quote a program: a CSI sequence,
// which has only numbers, the terminal's colours, and its version. Programs ask for these
// when they start or gain the focus, which is just when a user pastes.
var plainAnswers = []string{"\x1b[", "\x1b]10;rgb:", "\x1b]11;rgb:", "\x1bP>|"}

// isStringAnswer reports whether an event is an answer that may quote a program, or a piece of one.
func isStringAnswer(event terminal.Event) bool {
	if event.Kind == terminal.KeyEvent {
		// A string that is cut short at once is read as its opening character with Alt.
		return event.Key.Mods == terminal.Alt && strings.ContainsRune("]P_", event.Key.Code)
	}
	return event.Kind == terminal.Report &&
		!slices.ContainsFunc(plainAnswers, func(start string) bool { return bytes.HasPrefix(event.Raw, []byte(start)) })
}
