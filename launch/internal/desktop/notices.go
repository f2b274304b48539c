package desktop

import (
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

const (
	// A note is shown for noteTime, or until a key once it has had readTime.
	noteTime, readTime = 4 * time.Second, time.Second
	// progressAfter is how long a step may take without a note.
	progressAfter = 700 * time.Millisecond
	// maxNotes bounds those that wait for their turn. The oldest go.
	maxNotes = 8
)

// notices is the terminal of a command that draws on it. It passes the output on
// unaltered, and shows dl's own notes over the cursor's row, one at a time.
//
// A note is taken away before any output, and put back after it, so the command
// never draws on top of one. What it covered comes from a model of the screen.
type notices struct {
	out io.Writer
	// covered is [Options.Covered]. It may wait a moment when it turns true.
	covered func(bool)

	mu    sync.Mutex // guards the rest, and keeps the writes in order
	model *screen.Mirror
	// notes begins with the one whose turn it is.
	notes []*note
	// hide takes that one away. It is nil unless it is on the screen.
	hide   []byte
	closed bool
}

type note struct {
	text string
	// lasting marks one that stays until it is removed.
	lasting bool
	// shown is when its turn began, or zero.
	shown time.Time
}

func newNotices(out io.Writer, size func() screen.Size) *notices {
	return &notices{out: out, covered: func(bool) {}, model: screen.NewMirror(size)}
}

func (n *notices) Write(output []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.uncover()
	written, err := n.out.Write(output)
	_, _ = n.model.Write(output) // it never fails
	n.cover()
	return written, err
}

// cover shows the first note, unless the output has stopped in the middle of a sequence.
func (n *notices) cover() {
	if len(n.notes) == 0 || n.closed {
		return
	}
	first := n.notes[0]
	n.model.Fit()
	n.model.With(func(model *screen.Screen) {
		if start, end := model.Scanner().Unfinished(); start == end {
			var show []byte
			show, n.hide = model.Cover("dl: " + strings.Join(strings.Fields(terminal.Printable(first.text)), " "))
			_, _ = n.out.Write(show) // a terminal that has gone shows at the next output
		}
	})
	if first.shown.IsZero() {
		first.shown = time.Now()
		if !first.lasting {
			time.AfterFunc(noteTime, func() { n.remove(first) })
		}
	}
}

func (n *notices) uncover() {
	if n.hide != nil {
		_, _ = n.out.Write(n.hide)
		n.hide = nil
	}
}

// change alters the notes, and shows the one that is then first.
func (n *notices) change(alter func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.uncover()
	alter()
	n.covered(len(n.notes) > 0 && !n.closed)
	n.cover()
}

// add shows text for a few seconds, after the notes that are waiting.
func (n *notices) add(text string) {
	n.covered(true) // any wait comes here, where it holds up no output
	n.change(func() {
		if !slices.ContainsFunc(n.notes, func(other *note) bool { return other.text == text }) {
			n.notes = append(n.notes[max(len(n.notes)-maxNotes+1, 0):], &note{text: text})
		}
	})
}

func (n *notices) remove(gone *note) {
	n.change(func() { n.notes = slices.DeleteFunc(n.notes, func(other *note) bool { return other == gone }) })
}

// progress shows text ahead of any other note, once a step is slow and until done is called.
func (n *notices) progress(text string) (done func()) {
	step, added := &note{text: text, lasting: true}, make(chan struct{})
	timer := time.AfterFunc(progressAfter, func() {
		n.covered(true) // as in add
		n.change(func() { n.notes = slices.Insert(n.notes, 0, step) })
		close(added)
	})
	return func() {
		if !timer.Stop() {
			<-added
			n.remove(step)
		}
	}
}

// dismiss takes away a note that the user has had time to read, since it hides what they type.
func (n *notices) dismiss() {
	// Output that waits for a slow terminal holds the lock, and must not hold up the keys.
	if !n.mu.TryLock() {
		return
	}
	defer n.mu.Unlock()
	if len(n.notes) > 0 && !n.notes[0].lasting && time.Since(n.notes[0].shown) > readTime {
		go n.remove(n.notes[0])
	}
}

// asPaste returns what the terminal would send if the user pasted text.
func (n *notices) asPaste(text string) string {
	n.model.With(func(model *screen.Screen) {
		if model.Scanner().WantsPastes() {
			text = "\x1b[200~" + text + "\x1b[201~"
		}
	})
	return text
}

// close takes away any note, and shows no more.
func (n *notices) close() { n.change(func() { n.closed = true }) }
