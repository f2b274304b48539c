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
	cursor  int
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
		l.cursor = max(l.cursor-1, 0)
	case keyDown, '\t':
		l.cursor = max(min(l.cursor+1, len(l.matches)-1), 0)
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
