package predict

import (
	"slices"
	"strings"
	"unicode"

	"aid/agents"
)

// draft is the text in a field, with one rune for each cell. Its text is never changed in place.
type draft struct {
	text  []rune
	caret int
	// floor is how much of text may be a prompt, which the caret never enters.
	floor int
}

// apply returns d after a key, or false if what the key does there is not known.
func (f *field) apply(d draft, char rune) (draft, bool) {
	before, after := d.text[:d.caret], d.text[d.caret:]
	canGoBack := d.caret > d.floor && plain(before[d.caret-1])
	switch {
	case char == backspace && canGoBack:
		d.text, d.caret = slices.Concat(before[:d.caret-1], after), d.caret-1
	case f.editor != nil && (char == backspace && d.caret == 0 || char == right && len(after) == 0 && d.caret > 0): // nothing happens
	case char == left && canGoBack:
		d.caret--
	case char == right && len(after) > 0 && plain(after[0]):
		d.caret++
	case char < 0,
		f.editor == nil && len(d.text)+1 >= f.width, // each program has its own way past the edge
		f.editor != nil && d.caret == 0 && strings.ContainsRune(f.editor.Commands, char):
		return d, false
	default:
		d.text, d.caret = slices.Concat(before, []rune{char}, after), d.caret+1
	}
	return d, true
}

// match returns the fewest of keys that turn d into what f shows, and the result. n is 0 if none do.
func (f *field) match(d draft, keys []key) (result draft, n int) {
	for i, k := range keys {
		var known bool
		if d, known = f.apply(d, k.char); !known {
			break
		}
		if f.shows(d) {
			return d, i + 1
		}
	}
	return d, 0
}

// layout is a draft as a field would show it. The caret is in column x of row y.
type layout struct {
	rows [][]rune
	x, y int
}

// lay breaks d into rows by the editor's rule.
func (f *field) lay(d draft) (l layout) {
	if f.editor == nil {
		return layout{rows: [][]rune{d.text}, x: d.caret}
	}
	for start, wrapped, more := 0, false, true; more; {
		shown := start
		for wrapped && f.editor.Wrap != agents.WrapSpaces && shown < len(d.text) && d.text[shown] == ' ' {
			shown++
		}
		counted := start
		if f.editor.Wrap == agents.HangSpaces {
			counted = shown
		}
		end, full := f.rowEnd(d.text, counted)
		if start <= d.caret {
			l.x, l.y = max(d.caret-shown, 0), len(l.rows)
		}
		l.rows = append(l.rows, d.text[min(shown, end):end])
		if start, wrapped, more = end, full, full || end < len(d.text); !full {
			start++ // past the line feed
		}
	}
	return l
}

// rowEnd returns the end of the row that starts at start, and whether its line goes on in the next row.
func (f *field) rowEnd(text []rune, start int) (end int, full bool) {
	lineEnd, edge := indexFrom(text, start, '\n'), start+f.width
	switch {
	case lineEnd < edge, lineEnd == edge && f.editor.Wrap != agents.HangSpaces:
		return lineEnd, false
	case lineEnd == edge, text[edge] == ' ' && f.editor.Wrap != agents.WrapSpaces:
		return edge, true
	}
	for end = edge; end > start; end-- {
		last, next := text[end-1], text[end]
		afterSpace := last == ' ' && next != ' ' && !strings.ContainsRune(f.editor.Joins, next)
		if afterSpace || strings.ContainsRune(f.editor.Breaks, last) && unicode.IsLetter(next) {
			break
		}
	}
	// A word longer than a row may start on this one, if the next would not save it a break.
	word := min(indexFrom(text, end, ' '), lineEnd) - end
	stays := f.editor.Wrap == agents.HideSpaces && word > f.width && (word-1)/f.width > (word-(edge-end)-1)/f.width
	if end == start || stays {
		return edge, true
	}
	return end, true
}

// indexFrom returns the index of the first char at or after start, or the length of text.
func indexFrom(text []rune, start int, char rune) int {
	if i := slices.Index(text[start:], char); i >= 0 {
		return start + i
	}
	return len(text)
}

// trimmed returns a row without the blanks at its end.
func trimmed(row []rune) []rune {
	for len(row) > 0 && row[len(row)-1] == ' ' {
		row = row[:len(row)-1]
	}
	return row
}

func sameRows(a, b [][]rune) bool {
	return slices.EqualFunc(a, b, func(a, b []rune) bool { return slices.Equal(trimmed(a), trimmed(b)) })
}
