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
)

// sender is what a paster needs in order to send files. See uploader.
type sender interface {
	fromClipboard(ctx context.Context) []upload
	fromPaste(text string) []upload
	sendAll(ctx context.Context, files []upload) (input []byte)
}

// isKey reports whether the user has typed char.
func isKey(in console.Input, char rune) bool {
	typed, ok := in.Key.Char()
	return in.Kind == terminal.KeyEvent && in.FromUser && ok && typed == char
}

// paster passes input on to the command, but turns a pasted or dropped image into a
// file there. While it works on one, later input waits, so that the order holds.
type paster struct {
	life   context.Context //nolint:containedctx // transfers end with it
	sender sender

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
}

func newPaster(life context.Context, s sender) *paster { return &paster{life: life, sender: s} }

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
			go p.work(p.queue[:length:length], text)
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

// work sends the files that Ctrl-V or a paste of text stands for. If there are none, it passes that input on.
func (p *paster) work(trigger []console.Input, text string) {
	var files []upload
	if text == "" {
		files = p.sender.fromClipboard(p.life)
	} else if strings.TrimSpace(text) != "" {
		files = p.sender.fromPaste(text)
	}
	if len(files) > 0 {
		ctx, cancel := context.WithCancel(p.life)
		defer cancel()
		p.mu.Lock()
		p.cancel = cancel
		p.mu.Unlock()
		trigger = trigger[0].Replace(p.sender.sendAll(ctx, files))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next(trigger)
	p.busy, p.cancel = false, nil
	p.advance()
}
