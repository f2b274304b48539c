package picker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// markWidth is what the cursor's mark takes of each row.
const markWidth = 2

// ErrInterrupted is the error for Ctrl-C in a table.
var ErrInterrupted = errors.New("interrupted")

// Page is what a table shows at one moment. Its texts are lines with no control characters.
type Page struct {
	Heading string
	// Rows each have a Name that stays the same from page to page, and their text as Detail.
	Rows []Item
	// Notes stand below the rows.
	Notes []string
	// Filling means that the first rows are still coming in. The cursor then stays on top, unless the user has moved it.
	Filling bool
	// Alert is written to the terminal as it is.
	Alert string
}

// Table is a list that fills the screen, and whose rows change while it shows. It keeps its selection from one Run to the next.
type Table struct {
	// Page returns the present rows, for so many columns.
	Page func(width int) Page
	// Changed has a value when Page would return something new.
	Changed <-chan struct{}
	// Help names the keys.
	Help string

	list
	out                io.Writer
	moved, interrupted bool
	// filling is that of the latest page, and rows how many fitted.
	filling bool
	rows    int
}

// Run shows the table until the user chooses a row, and returns its name, or "" if the user quits.
func (t *Table) Run(ctx context.Context, tty *os.File, out io.Writer) (string, error) {
	t.out = out
	choice, err := show(ctx, tty, out, t, t.Changed)
	if t.interrupted {
		return "", ErrInterrupted
	}
	return choice, err
}

// frame goes to the alternate screen, and hides the cursor.
func (*Table) frame() (before, after string) { return "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l" }

func (t *Table) press(key rune) (choice string, done bool) {
	before := t.cursor
	switch key {
	case 'q', keyEOF, keyEscape, keyCancel:
		t.interrupted = key == keyCancel
		return "", true
	case '\r', '\n':
		if len(t.matches) > 0 {
			return t.list.press(key)
		}
	case keyUp, 'k':
		t.move(-1)
	case keyDown, '\t', 'j':
		t.move(1)
	case 'b':
		t.move(-t.rows)
	case ' ':
		t.move(t.rows)
	case 'g':
		t.move(-len(t.matches))
	case 'G':
		t.move(len(t.matches))
	}
	t.moved = t.moved || t.cursor != before
	return "", false
}

// render draws the whole screen. Line wrap is off meanwhile, so that each row takes one line.
func (t *Table) render(width, height int) string {
	page := t.Page(width - markWidth)
	if page.Alert != "" {
		fmt.Fprint(t.out, page.Alert)
	}
	if t.replace(page.Rows); t.filling && !t.moved {
		t.cursor = 0
	}
	t.filling = page.Filling

	notes := page.Notes
	if most := max(height/3, 1); len(notes) > most {
		notes = append(notes[:most-1:most-1], fmt.Sprintf("%s (and %d more)", notes[most-1], len(notes)-most))
	}
	t.rows = max(height-len(notes)-2, 1)
	lines := []string{strings.Repeat(" ", markWidth) + page.Heading}
	shown := t.window(t.rows)
	for i, row := range shown {
		lines = append(lines, t.mark(i)+row.Detail+"\x1b[m")
	}
	help := t.Help
	if len(shown) < len(t.matches) {
		help = fmt.Sprintf("%d of %d; %s", t.cursor+1, len(t.matches), help)
	}
	lines = append(append(lines, notes...), "\x1b[2m"+help+"\x1b[m")
	if height == 1 && len(shown) > 0 {
		lines = lines[1:]
	}
	lines = lines[:min(len(lines), height)]
	below := ""
	if len(lines) < height {
		below = "\r\n\x1b[J"
	}
	return "\x1b[H\x1b[?7l\x1b[K" + strings.Join(lines, "\r\n\x1b[K") + below + "\x1b[?7h"
}
