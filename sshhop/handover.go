package sshhop

import (
	"context"
	"sync"

	"aid/sshhop/internal/tty"
	"aid/sshhop/terminal"
)

// Handover lets a local program, such as an editor, borrow the keys of the terminal that Run has taken over.
//
// The borrower gets every key, the escape and the detach key too. Until it gives them back the terminal
// stays raw, and Run neither returns nor suspends, whatever becomes of the command or the link.
// The zero value is ready for use, by one Run after another.
type Handover struct {
	mu sync.Mutex // guards the rest
	// offered is set while a Run reads the terminal.
	offered  bool
	borrower func([]terminal.Event)
	gate     tty.Gate
	// changed is closed when offered or borrower changes. It is nil if nobody waits.
	changed chan struct{}
}

// Borrow sends the input to borrower until giveBack is called. It waits for a Run that has keys to lend.
func (h *Handover) Borrow(ctx context.Context, borrower func([]terminal.Event)) (giveBack func(), err error) {
	for {
		h.mu.Lock()
		if h.offered && h.borrower == nil {
			h.borrower = borrower
			h.mu.Unlock()
			return func() { h.change(func() { h.borrower = nil }) }, nil
		}
		changed := h.nextChange()
		h.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// offer lets the keys be borrowed, until withdraw. A nil Handover lends nothing.
func (h *Handover) offer() {
	if h != nil {
		h.change(func() { h.offered = true })
	}
}

// withdraw ends the offer, and waits for the keys to come back.
func (h *Handover) withdraw() {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.offered = false; h.borrower != nil; {
		changed := h.nextChange()
		h.mu.Unlock()
		<-changed
		h.mu.Lock()
	}
}

// divert returns a function that gives input to the borrower if there is one, and else to pass. A paste is never split between them.
func (h *Handover) divert(pass func([]terminal.Event)) func([]terminal.Event) {
	if h == nil {
		return pass
	}
	return func(events []terminal.Event) {
		h.mu.Lock()
		borrower := h.borrower
		lent, kept := h.gate.Split(events, borrower != nil)
		h.mu.Unlock()
		if len(kept) > 0 {
			pass(kept)
		}
		if len(lent) > 0 && borrower != nil {
			borrower(lent)
		}
	}
}

func (h *Handover) change(apply func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if apply(); h.changed != nil {
		close(h.changed)
		h.changed = nil
	}
}

// nextChange returns a channel that the next change closes. The caller holds mu.
func (h *Handover) nextChange() <-chan struct{} {
	if h.changed == nil {
		h.changed = make(chan struct{})
	}
	return h.changed
}
