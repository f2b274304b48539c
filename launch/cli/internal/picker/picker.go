// Package picker lets the user choose from a list: by typing a few of a name's letters, or from a table that changes meanwhile.
package picker

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// mostRows is how many items are on the screen at once.
const mostRows = 10

// Erase clears a picker off the screen.
const Erase = "\r\x1b[J"

// Item is one choice.
type Item struct{ Name, Detail string }

// Run shows items below the cursor, and clears them away again. It returns the
// chosen name, or what was typed if nothing matches, or "" if the user gave up.
func Run(tty *os.File, out io.Writer, items []Item) (string, error) {
	return show(context.Background(), tty, out, newList(items), nil)
}

func (*list) frame() (before, after string) { return "", Erase }

// render draws the query and the matches below it, and leaves the cursor on the
// query. Line wrap is off meanwhile, so that each row takes one line.
func (l *list) render(width, height int) string {
	var b strings.Builder
	b.WriteString(Erase + "\x1b[?7l")
	shown := l.window(min(mostRows, height-1))
	nameWidth := 0
	for _, item := range shown {
		nameWidth = max(nameWidth, min(len(item.Name), width/2))
	}
	for i, item := range shown {
		fmt.Fprintf(&b, "\r\n%s%-*s\x1b[m  \x1b[2m%s\x1b[m", l.mark(i), nameWidth, plain(item.Name), plain(item.Detail))
	}
	if len(shown) == 0 {
		b.WriteString("\r\n  \x1b[2mno match: Enter opens it as typed\x1b[m")
	}
	fmt.Fprintf(&b, "\x1b[%dA\rworkspace (%d/%d): %s\x1b[?7h", max(len(shown), 1), len(l.matches), len(l.items), string(l.query))
	return b.String()
}

func plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
