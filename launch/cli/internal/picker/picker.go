// Package picker lets the user choose from a list by typing a few of a name's letters.
package picker

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/term"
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
	fd := int(tty.Fd())
	modes, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() {
		fmt.Fprint(out, Erase)
		_ = term.Restore(fd, modes) // fails only if the terminal is gone
	}()

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	// The reader waits to hear whether each key was the last, so that it takes none too many.
	keys, wasLast := make(chan rune), make(chan bool)
	go readKeys(tty, func(key rune) bool {
		keys <- key
		return <-wasLast
	})

	l := newList(items)
	for {
		width, height, _ := term.GetSize(fd)
		fmt.Fprint(out, l.render(cmp.Or(width, 80), cmp.Or(height, 24)))
		select {
		case <-resized:
		case key := <-keys:
			choice, done := l.press(key)
			if wasLast <- done; done {
				return choice, nil
			}
		}
	}
}

// render draws the query and the matches below it, and leaves the cursor on the
// query. Line wrap is off meanwhile, so that each row takes one line.
func (l *list) render(width, height int) string {
	var b strings.Builder
	b.WriteString(Erase + "\x1b[?7l")
	rows := max(min(mostRows, height-1), 1)
	top := max(l.cursor-rows+1, 0)
	shown := l.matches[top:min(top+rows, len(l.matches))]
	nameWidth := 0
	for _, item := range shown {
		nameWidth = max(nameWidth, min(len(item.Name), width/2))
	}
	for i, item := range shown {
		mark := "  "
		if top+i == l.cursor {
			mark = "\x1b[1m> "
		}
		fmt.Fprintf(&b, "\r\n%s%-*s\x1b[m  \x1b[2m%s\x1b[m", mark, nameWidth, plain(item.Name), plain(item.Detail))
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
