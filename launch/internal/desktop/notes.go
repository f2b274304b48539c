package desktop

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"aid/launch/internal/desktop/drop"
	"aid/launch/internal/screen"
)

const (
	offerStart = "Ctrl-V sends "
	// offerFrame is the columns that a note takes besides its list of files.
	offerFrame = len("dl: " + offerStart + "; 999 more ")
	// A name in a note is cut to maxName columns, and on a narrow screen to as few as minName.
	minName, maxName = 12, 48
)

// offerText is the note that offers items. left is how many of the drop come after them.
func offerText(items []*item, left, columns int) string {
	text := offerStart + listOf(items, columns)
	switch {
	case left > 0:
		return fmt.Sprintf("%s; %d more", text, left)
	case len(items) == 1 && items[0].standing == outside:
		return text + " from " + printable(filepath.Dir(items[0].Real))
	}
	return text
}

// fits reports whether a note can name all of items. No file is sent that the note does not name.
func fits(items []*item, columns int) bool {
	return offerFrame+width(listOf(items, columns)) <= columns
}

func listOf(items []*item, columns int) string {
	var names []string
	for _, it := range items {
		var remark string
		if it.standing != outside {
			remark = " (" + strings.TrimPrefix(string(it.standing), "is ") + ")"
		}
		names = append(names, nameOf(it, columns-offerFrame-len(remark))+remark)
	}
	return strings.Join(names, ", ")
}

// staleText names the items that the copy lacks or has in another version. It is "" if there are none.
func staleText(items []*item) string {
	var stale []string
	for _, it := range items {
		if it.unsent() && it.standing != outside {
			stale = append(stale, nameOf(it, maxName)+" "+string(it.standing))
		}
	}
	return strings.Join(stale, "; ")
}

// refusalText says why an item is not offered.
func refusalText(it *item, why error) string {
	text := nameOf(it, maxName) + " "
	if it.standing != outside {
		text += string(it.standing) + ", and "
	}
	switch text += why.Error(); {
	case errors.Is(why, drop.ErrFolder):
		return text + "; dl cp -r copies it"
	case errors.Is(why, drop.ErrTooLarge):
		return text + "; dl cp copies it"
	case errors.Is(why, drop.ErrSecret):
		return text + ", so it stays here"
	}
	return text
}

// nameOf is the name of the file that would be sent, and so not that of a link to it. A long one loses its middle.
func nameOf(it *item, columns int) string {
	name, columns := []rune(printable(filepath.Base(it.Real))), min(max(columns, minName), maxName)
	text := string(name)
	for keep := len(name) / 2; width(text) > columns; keep-- {
		text = string(name[:keep]) + "..." + string(name[len(name)-keep:])
	}
	return text
}

// printable replaces the characters that could be keys, or could hide or reorder the others.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, text)
}

// width counts columns as a notice does.
func width(text string) (columns int) {
	for _, r := range text {
		columns += max(screen.Width(r), 1)
	}
	return columns
}
