package tty

import (
	"io"
	"slices"
	"sync"
	"time"

	"aid/sshhop/terminal"
)

const (
	// maxSent is how much is kept after it was sent, which is more than all the buffers on the way hold.
	// maxUnsent is how much may wait. Each chunk counts for chunkCost more than its bytes.
	maxSent, maxUnsent, chunkCost = 8 << 20, 32 << 20, 128
	// After a drop, a key or a paste of which nothing has arrived is sent again only if it is this young.
	keyLife, pasteLife = 3 * time.Second, 30 * time.Second
	// A paste counts as on its way for as long as it takes at slowRate bytes
	// a second, up to maxTransit, and then for transitMargin.
	slowRate, maxTransit, transitMargin = 64 << 10, 32 * time.Second, 2 * time.Second
)

// Loss is what a drop has cost of the input. Of two, the greater is the one to tell.
type Loss int

// The losses.
const (
	NoLoss Loss = iota
	KeysDropped
	PasteDropped
	PasteMayBeCut
	PasteCut
)

// LossOf is the loss of events that came while the link was down. Only a paste is
// worth telling of, since the user expects that of keys.
func LossOf(refused []terminal.Event) Loss {
	if slices.ContainsFunc(refused, func(e terminal.Event) bool { return e.Kind == terminal.PasteStart }) {
		return PasteDropped
	}
	return NoLoss
}

// Arrival is where the input stands at the far end.
type Arrival struct {
	// Known is false if the far end does not count its input.
	Known bool
	// Bytes is how much of all that was sent has arrived.
	Bytes int64
	// PasteClosed means that they end inside a paste, which the far end has closed.
	PasteClosed bool
}

// Outbox joins the input for one run of a command after another into one stream. It keeps what
// it has sent, so that the next run goes on at the byte. It only ever leaves out whole keys, whole
// pastes, or the end of a paste that is then closed.
type Outbox struct {
	mu      sync.Mutex // guards the rest, and each Run's fields
	changed sync.Cond
	gate    Gate
	// run is nil between two runs.
	run *Run
	// sent has the latest chunks that were given to a link, and unsent those that wait.
	sent, unsent chunks
	// offset is the length of the stream, up to the end of sent.
	offset int64
	// midPaste means that sent ends inside a paste.
	midPaste bool
	// inTransitUntil is when the pastes that were sent in pieces have presumably arrived.
	inTransitUntil time.Time
	// unsure means that the latest run ended before that, and that nothing has settled it since.
	unsure bool
	// lostHere is what this end has left out since the last Resume, before it was queued.
	lostHere Loss
}

// chunk is some keys, a piece of one paste, or the rest of one key.
type chunk struct {
	data []byte
	at   time.Time
	run  *Run
	// continues means that it goes on with the chunk before it, and open that its paste has more to come.
	continues, paste, open bool
	// typed is false if it has only what the terminal reports by itself.
	typed bool
}

// chunks is a queue that knows its size in memory.
type chunks struct {
	list []chunk
	cost int
}

func (q *chunks) push(c chunk) { q.list, q.cost = append(q.list, c), q.cost+len(c.data)+chunkCost }

func (q *chunks) pop() chunk {
	c := q.list[0]
	q.list[0] = chunk{}
	q.list, q.cost = q.list[1:], q.cost-len(c.data)-chunkCost
	return c
}

func pasteEnd() chunk {
	return chunk{data: []byte(terminal.PasteEndMarker), continues: true, paste: true}
}

// NewOutbox returns an empty Outbox.
func NewOutbox() *Outbox {
	o := &Outbox{}
	o.changed.L = &o.mu
	return o
}

// Run is one run of the command. It takes the input that is typed for that run.
type Run struct {
	outbox           *Outbox
	to               io.Writer
	resumed, writing bool
}

// Begin begins a run whose input goes to a link. Nothing is sent until Resume.
func (o *Outbox) Begin(to io.Writer) *Run {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.run = &Run{outbox: o, to: to}
	return o.run
}

// WriteEvents queues input. Once the run has ended, it takes only the rest of what has begun.
// It waits while the queue is full and the run lasts.
func (r *Run) WriteEvents(events []terminal.Event) {
	o := r.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.run != nil && o.unsent.cost > maxUnsent {
		o.changed.Wait()
	}
	if o.unsent.cost > maxUnsent && o.endsInPaste() {
		o.unsent.push(pasteEnd())
		o.lostHere = PasteCut
	}
	if o.unsent.cost > maxUnsent {
		o.gate = Gate{}
	}
	events, refused := o.gate.Split(events, o.run == r)
	o.lostHere = max(o.lostHere, LossOf(refused))
	for len(events) > 0 {
		var c chunk
		c, events = nextChunk(events)
		c.at, c.run = time.Now(), r
		o.unsent.push(c)
	}
	o.changed.Broadcast()
}

// nextChunk makes a chunk of as many of events as can share one.
func nextChunk(events []terminal.Event) (c chunk, rest []terminal.Event) {
	c.continues, c.paste = events[0].Continues(), events[0].Kind >= terminal.PasteStart
	for i, event := range events {
		if i > 0 && !event.Continues() && (c.paste || c.continues || event.Kind == terminal.PasteStart) {
			return c, events[i:]
		}
		c.data = append(c.data, event.Raw...)
		c.open, c.typed = c.paste && event.Kind != terminal.PasteEnd, c.typed || IsTyped(event)
	}
	return c, nil
}

func (o *Outbox) endsInPaste() bool {
	if n := len(o.unsent.list); n > 0 {
		return o.unsent.list[n-1].open
	}
	return o.midPaste
}

// Resume starts to send the present run's input, after what the earlier runs have left.
func (o *Outbox) Resume(arrived Arrival) Loss {
	o.mu.Lock()
	defer o.mu.Unlock()
	r := o.run
	if r == nil || r.resumed {
		return NoLoss
	}
	// What was typed for this run stays as it is.
	own := slices.IndexFunc(o.unsent.list, func(c chunk) bool { return c.run == r && !c.continues })
	if own < 0 {
		own = len(o.unsent.list)
	}
	left, typedSince := o.unsent.list[:own], o.unsent.list[own:]

	var loss Loss
	dropsLast := true
	if missing, begun, ok := o.rewind(arrived); ok {
		left, loss, dropsLast = sift(append(missing, left...), begun, arrived.PasteClosed && o.midPaste)
		o.midPaste = o.midPaste && !arrived.PasteClosed
	} else {
		left, loss = o.giveUp(left)
	}
	if dropsLast && len(typedSince) == 0 {
		o.gate = Gate{}
	}
	loss = max(loss, o.lostHere)
	o.sent, o.unsent, o.offset, o.unsure, o.lostHere = chunks{}, chunks{}, arrived.Bytes, false, NoLoss
	for _, c := range slices.Concat(left, typedSince) {
		o.unsent.push(c)
	}
	r.resumed = true
	go r.send()
	return loss
}

// rewind returns the chunks that were sent and have not arrived whole, and how much
// of the first has. It sets midPaste to how things stand there. It fails if they are not kept.
func (o *Outbox) rewind(arrived Arrival) (missing []chunk, begun int, ok bool) {
	i, start := len(o.sent.list), o.offset
	for ; i > 0 && start > arrived.Bytes; i-- {
		start -= int64(len(o.sent.list[i-1].data))
	}
	if !arrived.Known || arrived.Bytes < start || arrived.Bytes > o.offset {
		return nil, 0, false
	}
	missing, begun = o.sent.list[i:], int(arrived.Bytes-start)
	if len(missing) > 0 {
		o.midPaste = missing[0].paste && (missing[0].continues || begun > 0)
	}
	return missing, begun, true
}

// sift returns what is still to be sent of the chunks that have not arrived. begun bytes of the
// first have. What has begun is finished, unless it is a paste that was closed. The rest
// goes up to the first key or paste that is too old, since what follows may depend on that.
func sift(missing []chunk, begun int, closed bool) (kept []chunk, loss Loss, dropsLast bool) {
	dropping, stopped := closed, closed
	if closed {
		loss = PasteCut
	}
	for i, c := range missing {
		life, cost := keyLife, KeysDropped
		if c.paste {
			life, cost = pasteLife, PasteDropped
		}
		tooLate := stopped || time.Since(c.at) > life
		if i == 0 && begun > 0 {
			// The rest of the key or the paste that was cut is a chunk of its own.
			end := len(c.data)
			if !c.paste && !c.continues {
				end = terminal.EndOfEvent(c.data, begun)
			}
			rest := c
			rest.data, rest.continues = c.data[begun:end], true
			if !closed && end > begun {
				kept = append(kept, rest)
			}
			if c.data = c.data[end:]; len(c.data) == 0 {
				continue
			}
		}
		if !c.continues {
			if dropping = tooLate; dropping && c.typed {
				stopped, loss = true, max(loss, cost)
			}
		}
		if !dropping {
			kept = append(kept, c)
		}
	}
	return kept, loss, dropping
}

// giveUp is sift for when nobody knows what has arrived. Anything more could leave
// a hole, so all that it keeps is the end marker of a paste that may be open.
func (o *Outbox) giveUp(unsent []chunk) (kept []chunk, loss Loss) {
	switch {
	case o.midPaste:
		return []chunk{pasteEnd()}, PasteCut
	case o.unsure:
		return []chunk{pasteEnd()}, PasteMayBeCut
	case slices.ContainsFunc(unsent, func(c chunk) bool { return c.paste }):
		return nil, PasteDropped
	case slices.ContainsFunc(unsent, func(c chunk) bool { return c.typed }):
		return nil, KeysDropped
	}
	return nil, NoLoss
}

// send writes the queue to the link, for as long as the run lasts and the link takes it.
func (r *Run) send() {
	o := r.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	for err := error(nil); o.run == r && err == nil; {
		if len(o.unsent.list) == 0 {
			o.changed.Wait()
			continue
		}
		var data []byte
		for len(o.unsent.list) > 0 && len(data) < 16<<10 {
			data = append(data, o.markSent()...)
		}
		r.writing = true
		o.mu.Unlock()
		_, err = r.to.Write(data)
		o.mu.Lock()
		r.writing = false
		o.changed.Broadcast()
	}
}

// markSent moves the next chunk to those that were sent, and returns its bytes.
func (o *Outbox) markSent() []byte {
	c, now := o.unsent.pop(), time.Now()
	for o.sent.push(c); o.sent.cost > maxSent; {
		o.sent.pop()
	}
	o.offset, o.midPaste = o.offset+int64(len(c.data)), c.open
	if c.paste && (c.continues || c.open) {
		backlog := max(o.inTransitUntil.Sub(now), transitMargin) + time.Duration(len(c.data))*time.Second/slowRate
		o.inTransitUntil = now.Add(min(backlog, maxTransit))
	}
	return c.data
}

// Flush waits up to limit for the link to take all that is queued, and for a long paste
// to arrive. A hang-up discards what is on its way.
func (r *Run) Flush(limit time.Duration) {
	o := r.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	late := false
	timer := time.AfterFunc(limit, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		late = true
		o.changed.Broadcast()
	})
	defer timer.Stop()
	for r.resumed && !late && (r.writing || len(o.unsent.list) > 0 || time.Now().Before(o.inTransitUntil)) {
		o.changed.Wait()
	}
}

// End ends the run. Its link may have been dead for as long as deadFor.
func (r *Run) End(deadFor time.Duration) {
	o := r.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unsure = o.unsure || r.resumed && time.Since(o.inTransitUntil) < deadFor
	o.run = nil
	o.changed.Broadcast()
}

// Settle returns what leaving for good has cost of a paste. If one may be open at the far end, it
// calls closePaste, which closes it there and says what has arrived.
func (o *Outbox) Settle(closePaste func() Arrival) (loss Loss) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if slices.ContainsFunc(o.unsent.list, func(c chunk) bool { return c.paste }) {
		loss = PasteDropped
	}
	if loss = max(loss, o.lostHere); o.midPaste {
		loss = PasteCut
	}
	if !o.unsure && !o.midPaste {
		return loss
	}
	missing, _, ok := o.rewind(closePaste())
	switch {
	case !ok:
		return max(loss, PasteMayBeCut)
	case o.midPaste:
		return PasteCut
	case slices.ContainsFunc(missing, func(c chunk) bool { return c.paste }):
		return max(loss, PasteDropped)
	}
	return loss
}
