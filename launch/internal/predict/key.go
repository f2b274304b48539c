package predict

import (
	"bytes"
	"time"
	"unicode"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// key is a key in flight.
type key struct {
	// char is a plain character, or one of the constants below.
	char rune
	sent time.Time
	// unsure means that the screen may already show its effect. Nothing is guessed past such a key.
	unsure bool
}

// The keys that are no plain character.
const (
	backspace rune = -1 - iota
	left
	right
	enter
	control // any other key whose effect is not known, or a paste
)

// edits reports whether k is of a kind that is guessed.
func (k key) edits() bool { return k.char != enter && k.char != control }

// provesEcho reports whether seeing k on the screen means anything. Masks and progress bars are made of signs.
func (k key) provesEcho() bool { return unicode.IsLetter(k.char) || unicode.IsDigit(k.char) }

// charOf reads an event. isKey is false for one that leaves a program's text alone.
func charOf(event terminal.Event) (char rune, isKey bool) {
	k := event.Key
	switch {
	case event.Kind == terminal.Report, k.Released, k.Code == terminal.KeyModifier:
		return 0, false
	case event.Kind != terminal.KeyEvent:
		return control, true
	case k == terminal.Key{Code: terminal.KeyLeft}:
		return left, true
	case k == terminal.Key{Code: terminal.KeyRight}:
		return right, true
	case k.Mods == terminal.Shift && k.Shifted == 0 && !unicode.IsLetter(k.Code) && bytes.HasSuffix(event.Raw, []byte("u")):
		return control, true // kitty's protocol has named the key, but not what Shift makes of it
	}
	switch char, _ = k.Char(); {
	case char == 0x7f:
		return backspace, true
	case char == '\r':
		return enter, true
	case plain(char):
		return char, true
	}
	return control, true
}

// plain reports whether every terminal and editor gives a character one cell, in the order typed.
// That holds for the alphabets before Hebrew, and for dashes and quotation marks.
func plain(char rune) bool {
	return (char < 0x590 || '‐' <= char && char <= '…') && unicode.IsPrint(char) && screen.Width(char) == 1
}

// markPastes makes control keys of those that came faster than anyone types, as a paste without brackets does.
func markPastes(keys []key) {
	const burst, within = 12, 2 * time.Millisecond
	for end := burst; end <= len(keys); end++ {
		if keys[end-1].sent.Sub(keys[end-burst].sent) < within {
			for i := end - burst; i < end; i++ {
				keys[i].char = control
			}
		}
	}
}
