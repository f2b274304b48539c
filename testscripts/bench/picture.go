package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A picture is the text of some rows of a terminal, and the carets in them. A caret is the
// cursor if that is visible, or an inverse cell, which is how claude draws its own.
type picture struct {
	rows   []string
	carets []cell
}

type cell struct{ row, column int }

var styleOrCharacter = regexp.MustCompile(`\x1b\[([\d;:]*)m|.`)

// parsePicture reads the rows of tmux's capture-pane -e. It takes every character for one cell.
func parsePicture(captured []string, cursor cell, visible bool) (p picture) {
	inverse := false
	for row, line := range captured {
		var text []rune
		for _, match := range styleOrCharacter.FindAllStringSubmatch(line, -1) {
			if strings.HasPrefix(match[0], "\x1b[") {
				inverse = inverseAfter(match[1], inverse)
				continue
			}
			if at := (cell{row, len(text)}); inverse && (!visible || at != cursor) {
				p.carets = append(p.carets, at)
			}
			text = append(text, []rune(match[0])...)
		}
		p.rows = append(p.rows, strings.TrimRight(string(text), " "))
	}
	if visible {
		p.carets = append(p.carets, cursor)
	}
	return p
}

// inverseAfter applies the parameters of one SGR sequence. tmux gives each colour a sequence of its own.
func inverseAfter(parameters string, inverse bool) bool {
	for parameter := range strings.SplitSeq(parameters, ";") {
		switch parameter {
		case "38", "48", "58":
			return inverse
		case "", "0", "27":
			inverse = false
		case "7":
			inverse = true
		}
	}
	return inverse
}

// crop returns the rows from first to last.
func (p picture) crop(first, last int) picture {
	part := picture{rows: p.rows[first : last+1]}
	for _, caret := range p.carets {
		if first <= caret.row && caret.row <= last {
			part.carets = append(part.carets, cell{caret.row - first, caret.column})
		}
	}
	return part
}

// fromRule blanks the rows above the first horizontal rule.
func (p picture) fromRule() picture {
	rule := slices.IndexFunc(p.rows, func(row string) bool { return strings.Contains(row, "────") })
	p.rows = slices.Clone(p.rows)
	clear(p.rows[:max(rule, 0)])
	return p
}

// sameToCaret reports whether both have one caret, in one place, with the same text before it in its row.
func (p picture) sameToCaret(q picture) bool {
	before := func(p picture) string {
		return fmt.Sprintf("%-*.*s", p.carets[0].column, p.carets[0].column, p.rows[p.carets[0].row])
	}
	return len(p.carets) == 1 && slices.Equal(p.carets, q.carets) && before(p) == before(q)
}

func (p picture) sameText(q picture) bool { return slices.Equal(p.rows, q.rows) }
func (p picture) same(q picture) bool     { return p.sameText(q) && slices.Equal(p.carets, q.carets) }

// String shows the rows in a margin, with ▏ before each caret.
func (p picture) String() string {
	var out strings.Builder
	for row, text := range p.rows {
		out.WriteString("    |")
		var line []rune
		for column, character := range []rune(text + strings.Repeat(" ", 80)) {
			if slices.Contains(p.carets, cell{row, column}) {
				line = append(line, '▏')
			}
			line = append(line, character)
		}
		out.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
	return out.String()
}
