package desktop

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop/drop"
	"aid/sshhop/terminal"
)

const (
	ctrlC, ctrlV = 0x03, 0x16
	// pasteWait is how long the start of a paste is held back for its end.
	pasteWait = 500 * time.Millisecond
	// offerTime is how long Ctrl-V is on offer. It allows for a click on the window after a drop.
	offerTime = 15 * time.Second
	// noticedAfter is how long the user takes to see an offer's note.
	noticedAfter = time.Second
)

// sender decides what Ctrl-V and a paste do. See uploader.
type sender interface {
	fromClipboard(ctx context.Context) action
	fromPaste(text string) action
}

// notifier shows notes. See [console.Subscription].
type notifier interface {
	Notify(text string)
	Pin(text string) (drawn func() bool, remove func())
}

// action is what comes of Ctrl-V or a paste. With the zero value, the command gets that input as it is.
type action struct {
	// replace returns the input that the command gets in its place. Later input waits for it, and Ctrl-C ends ctx.
	replace func(ctx context.Context) []byte
	// followUp is called once the command has its input, and holds nothing up. It may return nil.
	followUp func() *offer
}

// offer gives Ctrl-V another meaning, for as long as its note shows.
type offer struct {
	text   string
	accept action
	// warning, unless it is "", is shown if the user has typed on too soon to see the note.
	warning string
}

// openOffer is an offer that has been made.
type openOffer struct {
	*offer
	made time.Time
	// drawn and remove are those of its note.
	drawn  func() bool
	remove func()
	expiry *time.Timer
}

// isKey reports whether the user has typed char.
func isKey(in console.Input, char rune) bool {
	typed, ok := in.Key.Char()
	return in.Kind == terminal.KeyEvent && in.FromUser && ok && typed == char
}

// movesOn reports whether an input is a key or a paste, which ends an offer. The focus,
// the mouse, and Ctrl on its way down or up do not.
func movesOn(in console.Input) bool {
	return in.Kind == terminal.PasteStart || in.Kind == terminal.KeyEvent && !in.Key.Released && in.Key.Code != terminal.KeyModifier
}

// paster passes input on to the command, but turns what is pasted or dropped into a
// file there. While it works on one, later input waits, so that the order holds.
type paster struct {
	life   context.Context //nolint:containedctx // transfers end with it
	sender sender
	notes  notifier

	mu sync.Mutex // guards the rest, and keeps the writes in order
	// next is the rest of the console's chain of filters.
	next func([]console.Input)
	// queue is the input that has not been passed on. It begins with an unfinished
	// paste that may be a drop, or else with what came while busy.
	queue []console.Input
	busy  bool
	// cancel calls off the transfer. It is nil unless one is under way.
	cancel context.CancelFunc
	// giveUp passes on an unfinished paste. It is nil unless one is held.
	giveUp *time.Timer
	// offer is nil unless one is open.
	offer *openOffer
	// moves counts keys and pastes, so that no offer is made for a drop that others have followed.
	moves int
}

func newPaster(life context.Context, s sender, notes notifier) *paster {
	return &paster{life: life, sender: s, notes: notes}
}

// filter is a [console.Filter]. Input that needs no work is passed on before it returns.
func (p *paster) filter(inputs []console.Input, next func([]console.Input)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = next
	for _, in := range inputs {
		switch {
		case p.cancel != nil && isKey(in, ctrlC):
			p.cancel()
			p.cancel = nil
		case p.cancel != nil && isShortAnswer(in.Event):
			// A program gives up on an answer, such as the cursor's place, that takes seconds.
			p.next([]console.Input{in})
		default:
			p.queue = append(p.queue, in)
		}
	}
	p.advance()
}

// isShortAnswer reports whether an event is a terminal's whole answer about the cursor or the device.
func isShortAnswer(event terminal.Event) bool {
	return event.Kind == terminal.Report && bytes.HasPrefix(event.Raw, []byte("\x1b[")) &&
		!bytes.HasPrefix(event.Raw, []byte("\x1b[M")) && bytes.ContainsAny(event.Raw[len(event.Raw)-1:], "Rcn")
}

// advance passes on the queue, up to the first input that needs work or more input.
func (p *paster) advance() {
	if p.giveUp != nil {
		p.giveUp.Stop()
		p.giveUp = nil
	}
	if p.busy {
		return
	}
	for i, in := range p.queue {
		var accepted *offer
		if movesOn(in) {
			p.moves++
			accepted = p.answerOffer(in)
		}
		length, text, mayBeFiles := 1, "", isKey(in, ctrlV)
		if in.Kind == terminal.PasteStart && in.FromUser {
			length, text, mayBeFiles = readPaste(p.queue[i:])
		}
		if !mayBeFiles {
			continue
		}
		p.next(p.queue[:i])
		if p.queue = p.queue[i:]; length == 0 {
			p.awaitRest()
		} else {
			p.busy = true
			go p.work(p.queue[:length:length], text, accepted, p.moves)
			p.queue = p.queue[length:]
		}
		return
	}
	p.next(p.queue)
	p.queue = nil
}

// readPaste looks at the paste that inputs begin with. length is 0 if it has not ended yet.
func readPaste(inputs []console.Input) (length int, text string, mayBeFiles bool) {
	var pasted []byte
	for i, in := range inputs[1:] {
		if in.Kind == terminal.PasteEnd {
			return i + 2, string(pasted), true
		}
		if pasted = append(pasted, in.Raw...); in.Kind != terminal.PasteText || len(pasted) > drop.MaxPaste || !drop.MayStart(pasted) {
			return 0, "", false
		}
	}
	return 0, "", true
}

// awaitRest holds the paste at the head of the queue for a while, and then passes it on as it is.
func (p *paster) awaitRest() {
	var timer *time.Timer
	timer = time.AfterFunc(pasteWait, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.giveUp == timer {
			p.queue[0].FromUser = false
			p.advance()
		}
	})
	p.giveUp = timer
}

// work carries out the action for Ctrl-V or a paste of text, which was the user's move of that number.
func (p *paster) work(trigger []console.Input, text string, accepted *offer, move int) {
	var act action
	switch {
	case accepted != nil:
		act = accepted.accept
	case text == "":
		act = p.sender.fromClipboard(p.life)
	case strings.TrimSpace(text) != "":
		act = p.sender.fromPaste(text)
	}
	if act.replace != nil {
		ctx, cancel := context.WithCancel(p.life)
		defer cancel()
		p.mu.Lock()
		p.cancel = cancel
		p.mu.Unlock()
		trigger = trigger[0].Replace(act.replace(ctx))
	}
	p.mu.Lock()
	p.next(trigger)
	p.busy, p.cancel = false, nil
	p.advance()
	p.mu.Unlock()
	if act.followUp != nil {
		p.makeOffer(act.followUp(), move)
	}
}

// makeOffer opens o, which may be nil, unless the user has moved on since that move.
func (p *paster) makeOffer(o *offer, move int) {
	if o == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.moves != move {
		p.warn(o)
		return
	}
	open := &openOffer{offer: o, made: time.Now()}
	open.drawn, open.remove = p.notes.Pin(o.text)
	open.expiry = time.AfterFunc(offerTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.offer == open {
			p.closeOffer()
		}
	})
	p.offer = open
}

// answerOffer closes the open offer, if any. It returns it if in is the user's Ctrl-V, and its note has been drawn.
func (p *paster) answerOffer(in console.Input) (accepted *offer) {
	open := p.offer
	if open == nil {
		return nil
	}
	p.closeOffer()
	switch {
	case open.drawn() && isKey(in, ctrlV):
		return open.offer
	case !open.drawn() || time.Since(open.made) < noticedAfter:
		p.warn(open.offer)
	}
	return nil
}

func (p *paster) closeOffer() {
	p.offer.expiry.Stop()
	p.offer.remove()
	p.offer = nil
}

// warn does not wait, since a stalled terminal must not hold up the keys.
func (p *paster) warn(o *offer) {
	if o.warning != "" {
		go p.notes.Notify(o.warning)
	}
}
