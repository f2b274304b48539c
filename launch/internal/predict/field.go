package predict

import (
	"regexp"
	"slices"
	"sync"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/screen"
)

// field is the part of a frame that keys go to: an agent's box, or else the cursor's row.
type field struct {
	// editor is nil for the row of a program that is not known.
	editor           *agents.Editor
	top, left, width int
	// layout is what it shows. Its rows are padded with blanks.
	layout
	// styles are those of the caret's row, without the caret.
	styles []screen.Style
	// maybeNormalMode means that the agent has had an insert mode, and does not show it now.
	maybeNormalMode bool
	// inEditor means that the row has the signs of a line editor, other than a prompt.
	inEditor bool
}

// reader finds the field in a frame.
type reader struct {
	rules          activity.Rules
	box            activity.Box
	editor         *agents.Editor
	unless, insert *regexp.Regexp
	// modal means that the agent has shown an insert mode.
	modal bool
}

// newReader leaves out any pattern that the config would have refused.
func newReader(agent agents.Agent) reader {
	compile := func(pattern string) (re *regexp.Regexp) {
		if pattern != "" {
			re, _ = regexp.Compile(pattern)
		}
		return re
	}
	r := reader{box: activity.CompileBox(agent.Box)}
	r.rules, _ = activity.Compile(agent.Activity)
	if editor := agent.Box.Editor; editor.Wrap != "" && r.box.Known() {
		r.editor, r.unless, r.insert = &editor, compile(editor.Unless), compile(editor.Insert)
	}
	return r
}

// read returns nil if keys go to no field, or to one whose columns terminals may count differently.
func (r *reader) read(v screen.View) *field {
	cursor, columns := v.Cursor(), v.Size().Columns
	var shown activity.View
	if len(r.rules) > 0 || r.editor != nil {
		shown = activity.View{Title: v.Title(), Screen: v.Text()}
	}
	hasCaret := cursor.Visible || v.Cell(cursor.X, cursor.Y).Style.Inverse()
	if !hasCaret || cursor.X >= columns || r.rules.Read(shown).Activity == agents.Blocked {
		return nil
	}
	f := &field{editor: r.editor, top: cursor.Y, width: columns, inEditor: v.WantsPastes() || v.Wrapped(cursor.Y-1)}
	bottom, placeholder := cursor.Y, false
	if r.editor != nil {
		var found bool
		f.top, bottom, placeholder, found = r.box.Rows(shown)
		f.left, f.width = r.editor.Left, columns-r.editor.Left-r.editor.Right
		if !found || cursor.Y < f.top || cursor.Y > bottom || cursor.X < f.left || f.width < 2 || matches(r.unless, shown.Screen) {
			return nil
		}
		inserting := matches(r.insert, shown.Screen)
		r.modal = r.modal || inserting
		f.maybeNormalMode = r.modal && !inserting
	}
	f.x, f.y = cursor.X-f.left, cursor.Y-f.top
	for y := f.top; y <= bottom; y++ {
		row := make([]rune, columns-f.left)
		for x := range row {
			cell := v.Cell(f.left+x, y)
			if cell.Marks[0] != 0 {
				return nil
			}
			// The caret on a placeholder's first character may not be faint itself.
			faint := cell.Style.Faint() || x == 0 && cell.Style.Inverse() && v.Cell(f.left+1, y).Style.Faint()
			if row[x] = cell.Char; r.editor != nil && (placeholder || faint) {
				row[x] = ' '
			}
			if y == cursor.Y {
				f.styles = append(f.styles, cell.Style.WithInverse(false))
			}
		}
		f.rows = append(f.rows, row)
	}
	return f
}

func matches(re *regexp.Regexp, text string) bool { return re != nil && re.MatchString(text) }

// shows reports whether the field shows d. A row may have more after it, such as a suggestion.
func (f *field) shows(d draft) bool {
	if f.editor == nil {
		return f.x == d.caret && len(d.text) <= f.width && slices.Equal(f.rows[0][:len(d.text)], d.text)
	}
	l := f.lay(d)
	return l.x == f.x && l.y == f.y && sameRows(l.rows, f.rows)
}

// differs reports whether more than the caret has changed since the field before.
func (f *field) differs(before *field) bool {
	return !sameRows(f.rows, before.rows) || 0 < f.x && f.x <= len(before.styles) && f.styles[f.x-1] != before.styles[f.x-1]
}

// read returns a draft that the field would show as it is.
func (f *field) read() (d draft) {
	if f.editor == nil {
		return draft{text: f.rows[0][:f.runEnd(f.x)], caret: f.x, floor: f.x}
	}
	for y, row := range f.rows {
		if row = trimmed(row); y == f.y {
			row = f.rows[y][:max(len(row), f.x)]
		}
		// The screen does not say what is between two rows, so take the first joint that breaks there.
		for _, joint := range []string{" ", "", "\n"} {
			if y == 0 {
				joint = ""
			}
			text := slices.Concat(d.text, []rune(joint), row)
			if joint == "\n" || y == 0 || sameRows(f.lay(draft{text: text}).rows, f.rows[:y+1]) {
				d.text = text
				break
			}
		}
		if y == f.y {
			d.caret = len(d.text) - len(row) + f.x
		}
	}
	return d
}

// runEnd returns the end of the text that follows column x of the caret's row. A gap of two
// blanks ends it, since a right-hand prompt or a frame lies beyond one.
func (f *field) runEnd(x int) int {
	row := f.rows[f.y]
	for x < len(row) && (row[x] != ' ' || x+1 < len(row) && row[x+1] != ' ') {
		x++
	}
	return x
}

// readings returns the drafts that d may stand for. Until a row has echoed, all
// before the caret may be a prompt, and what follows it may be text or only a suggestion.
func (f *field) readings(d draft, echoed bool) []draft {
	if f.editor != nil || echoed {
		return []draft{d}
	}
	return []draft{{d.text, d.caret, d.caret}, {d.text[:d.caret], d.caret, d.caret}}
}

// These are compiled at first use, since that would add 0.2 ms to every start of dl.
var (
	promptSign   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pN .] |[$#%>]$`) })
	secretPrompt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:pass(?:word|phrase|code)|\bpin\b).*: *$`) })
)

// invitesText reports whether a program is reading the row, and not for a secret. A terminal also echoes
// what is typed ahead while nobody reads, and that echo ends without warning at a password prompt.
func (f *field) invitesText(d draft) bool {
	prompt := string(d.text[:d.floor])
	return (f.inEditor || promptSign().MatchString(prompt)) && !secretPrompt().MatchString(prompt)
}
