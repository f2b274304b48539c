package picker

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/sahilm/fuzzy"
)

// list is the picker's state.
type list struct {
	items   []Item
	query   []rune
	matches []Item
	// cursor is the selected match, and top the first on the screen.
	cursor, top int
}

func newList(items []Item) *list { return &list{items: items, matches: items} }

// press takes one key, and reports the choice once it is made.
func (l *list) press(key rune) (choice string, done bool) {
	switch key {
	case keyCancel, keyEOF, keyEscape:
		return "", true
	case '\r', '\n':
		if len(l.matches) == 0 {
			return string(l.query), true
		}
		return l.matches[l.cursor].Name, true
	case keyUp:
		l.move(-1)
	case keyDown, '\t':
		l.move(1)
	case keyBackspace, keyDelete:
		l.search(l.query[:max(len(l.query)-1, 0)])
	case keyClear, keyClearWord:
		l.search(nil)
	default:
		if unicode.IsPrint(key) {
			l.search(append(l.query, key))
		}
	}
	return "", false
}

func (l *list) move(by int) { l.cursor = max(min(l.cursor+by, len(l.matches)-1), 0) }

// replace takes new items, and keeps the cursor on the one of the same name. If that is gone, the cursor stays in its row.
func (l *list) replace(items []Item) {
	if len(l.matches) > 0 {
		if i := slices.IndexFunc(items, func(item Item) bool { return item.Name == l.matches[l.cursor].Name }); i >= 0 {
			l.cursor = i
		}
	}
	l.items, l.matches = items, items
	l.move(0)
}

// window returns the matches for so many rows. It scrolls no further than it takes to show the cursor and to fill them.
func (l *list) window(rows int) []Item {
	rows = max(rows, 1)
	l.top = max(min(l.top, l.cursor, len(l.matches)-rows), l.cursor-rows+1, 0)
	return l.matches[l.top:min(l.top+rows, len(l.matches))]
}

// mark starts a row of the window.
func (l *list) mark(row int) string {
	if l.top+row == l.cursor {
		return "\x1b[1m> "
	}
	return "  "
}

// search puts the best match first, and keeps the items' order among equals.
func (l *list) search(query []rune) {
	l.query, l.cursor, l.matches = query, 0, l.items
	if len(query) == 0 {
		return
	}
	names := make([]string, len(l.items))
	for i, item := range l.items {
		names[i] = item.Name
	}
	found := fuzzy.FindNoSort(string(query), names)
	slices.SortStableFunc(found, func(a, b fuzzy.Match) int { return cmp.Compare(b.Score, a.Score) })
	l.matches = make([]Item, len(found))
	for i, match := range found {
		l.matches[i] = l.items[match.Index]
	}
}
