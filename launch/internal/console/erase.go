package console

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"aid/launch/internal/screen"
)

// boxEdge is what a prompt has on both sides of a row of text.
const boxEdge = " │┃"

// Backspaces returns the keys that erase text, if the screen shows it right before the cursor. Otherwise it
// returns "": a program may have shortened or changed a paste, and the keys would then erase more than that.
func (s *Subscription) Backspaces(text string) (keys string) {
	// Programs disagree on how many keys it takes to erase an accent or an emoji.
	if strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han) || unicode.IsControl(r)
	}) {
		return ""
	}
	s.View(func(v screen.View) {
		// The whole text must match, a trailing space too. Otherwise the cursor may be on that space,
		// as in vim's normal mode, where Backspace only moves.
		if v.Settled() && endsAtCursor(v, text) {
			keys = strings.Repeat("\x7f", utf8.RuneCountInString(text))
		}
	})
	return keys
}

// endsAtCursor reports whether text ends at the cursor. It may be wrapped, by the terminal or inside a box.
func endsAtCursor(v screen.View, text string) bool {
	cursor := v.Cursor()
	row := rowText(v, cursor.Y, cursor.X)
	for y := cursor.Y - 1; !strings.HasSuffix(row, text); y-- {
		piece := strings.TrimLeft(row, boxEdge)
		before, ok := strings.CutSuffix(text, piece)
		if piece == "" || !ok {
			return false
		}
		text, row = strings.TrimRight(before, " "), strings.TrimRight(rowText(v, y, v.Size().Columns), boxEdge)
	}
	return true
}

// rowText returns the characters in the first columns of row y.
func rowText(v screen.View, y, columns int) string {
	var row []rune
	for x := range columns {
		if char := v.Cell(x, y).Char; char != screen.WideTail {
			row = append(row, char)
		}
	}
	return string(row)
}
