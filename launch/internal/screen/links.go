package screen

import (
	"bytes"
	"slices"
	"unicode"

	"aid/sshhop/terminal"
)

const (
	// maxLinkLength is about twice what terminals accept of a target.
	maxLinkLength = 4 << 10
	// maxLinks and maxLinkBytes bound the table. At least half as much is kept for the screen.
	maxLinks, maxLinkBytes = 4096, 512 << 10
	// maxRowLinkBytes bounds a drawn row, in which each cell could repeat a long target.
	maxRowLinkBytes = 16 << 10
)

// link is a hyperlink's place in links, counted from 1. It is 0 for none.
type link uint16

// links is the table of the OSC 8 hyperlinks that cells refer to, oldest first. Each text
// is "PARAMETERS;TARGET". Rows in the history's text carry their own, and need no entry.
type links struct {
	texts  []string
	byText map[string]link
	size   int // of texts, in bytes
}

func (l *links) add(text string) link {
	if l.byText == nil {
		l.byText = map[string]link{}
	}
	l.texts, l.size = append(l.texts, text), l.size+len(text)
	l.byText[text] = link(len(l.texts))
	return link(len(l.texts))
}

// appendSwitch appends the sequence that starts a link, or with 0 ends one.
func (l *links) appendSwitch(out []byte, to link) []byte {
	if to == 0 {
		return append(out, terminal.EndLink...)
	}
	return append(append(append(out, "\x1b]8;"...), l.texts[to-1]...), "\x1b\\"...)
}

// setLink gives the pen the link in the text of an OSC 8 string. One with no target ends the link.
func (g *grid) setLink(text []byte) {
	g.pen.link = 0
	_, target, _ := bytes.Cut(text, []byte(";"))
	if len(target) == 0 || len(text) > maxLinkLength || bytes.ContainsFunc(text, unicode.IsControl) {
		return
	}
	if g.pen.link = g.links.byText[string(text)]; g.pen.link != 0 {
		return
	}
	if len(g.links.texts) == maxLinks || g.links.size+len(text) > maxLinkBytes {
		g.compactLinks()
	}
	g.pen.link = g.links.add(string(text))
}

// compactLinks drops the links that no cell has. If the rest fill more than half
// of the table, the oldest go too, so that this is never needed again soon.
func (g *grid) compactLinks() {
	rows, old := slices.Concat(g.history.open, g.main, g.rows), g.links.texts
	used := make([]bool, len(old)+1)
	for _, r := range rows {
		for i := range r.cells {
			used[r.cells[i].style.link] = true
		}
	}
	for i, count, size := len(old), 0, 0; i > 0; i-- {
		if used[i] {
			count, size = count+1, size+len(old[i-1])
			used[i] = count <= maxLinks/2 && size <= maxLinkBytes/2
		}
	}
	clear(g.links.byText)
	g.links = links{byText: g.links.byText}
	renumbered := make([]link, len(used))
	for i, text := range old {
		if used[i+1] {
			renumbered[i+1] = g.links.add(text)
		}
	}
	for _, r := range rows {
		for i := range r.cells {
			r.cells[i].style.link = renumbered[r.cells[i].style.link]
		}
	}
}
