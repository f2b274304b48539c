package editor

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// window is how soon after the user's key, or after the close of the editor before, an editor must be asked for.
	window = 15 * time.Second
	// maxInARow is how many editors may follow one key. git rebase -i opens several, but one that
	// returns without waiting for the user must not be opened for ever.
	maxInARow = 10
)

var (
	errUnasked = fmt.Errorf("your editor opens only within %s of a key that you type; try again", window)
	errBusy    = errors.New("your editor is open for another file; close that first")
)

// permit decides when an editor may open: just after the user has acted, and one at a time. The zero value permits nothing.
type permit struct {
	mu    sync.Mutex // guards the rest
	until time.Time
	// left is how many more editors may open before the next key.
	left  int
	taken bool
}

// grant records a key.
func (p *permit) grant() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.until, p.left = time.Now().Add(window), maxInARow
}

// take asks to open an editor. After a success, giveBack must follow.
func (p *permit) take() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.taken:
		return errBusy
	case p.left == 0 || !time.Now().Before(p.until):
		return errUnasked
	}
	p.taken = true
	p.left--
	return nil
}

// giveBack records that the editor has closed. If it succeeded the next one may follow. If not, that takes a new key.
func (p *permit) giveBack(succeeded bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken, p.until = false, time.Now().Add(window); !succeeded {
		p.left = 0
	}
}
