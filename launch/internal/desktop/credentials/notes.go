package credentials

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// A note is shown at most notesAtOnce times within notePeriod. Further ones are counted, and shown as one at its end.
const (
	notesAtOnce = 3
	notePeriod  = 10 * time.Second
)

// notes tells of every request, and keeps a loop in the workspace from flooding the terminal.
type notes struct {
	show func(string)

	mu      sync.Mutex // guards the fields below
	tallies []*tally
	closed  bool
}

// tally counts one note: in all, and in the current period.
type tally struct {
	text          string
	total, recent int
}

func (n *notes) add(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.tallies, func(t *tally) bool { return t.text == text })
	if i < 0 {
		i, n.tallies = len(n.tallies), append(n.tallies, &tally{text: text})
	}
	t := n.tallies[i]
	t.total++
	if t.recent++; t.recent == 1 {
		time.AfterFunc(notePeriod, func() { n.endPeriod(t) })
	}
	if t.recent <= notesAtOnce && !n.closed {
		n.show(text)
	}
}

func (n *notes) endPeriod(t *tally) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if t.recent > notesAtOnce && !n.closed {
		n.show(t.String())
	}
	t.recent = 0
}

func (n *notes) close(all bool) (recap []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	for _, t := range n.tallies {
		if all || t.recent > notesAtOnce {
			recap = append(recap, t.String())
		}
	}
	return recap
}

func (t *tally) String() string {
	if t.total == 1 {
		return t.text
	}
	return fmt.Sprintf("%s (%d times in all)", t.text, t.total)
}
