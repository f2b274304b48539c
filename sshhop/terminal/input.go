package terminal

import (
	"bytes"
	"io"
	"sync"
	"time"
)

// sequenceWait is how long the start of a sequence waits for its rest. Alt-[ and
// a few other keys look just like such a start.
const sequenceWait = 50 * time.Millisecond

// Event is one piece of a terminal's input.
type Event struct {
	Kind EventKind
	Key  Key // for a KeyEvent
	// Raw is what the terminal sent. The Raw of all events, in order, is the input.
	Raw []byte
	// rest means that an earlier event has the start of its sequence or character.
	rest bool
}

// Continues reports whether the event goes on with the one before it, and means something else without that.
func (e Event) Continues() bool { return e.rest || e.Kind == PasteText || e.Kind == PasteEnd }

// EventWriter takes the input for a command.
type EventWriter interface{ WriteEvents([]Event) }

// RawWriter is an EventWriter that writes the input as the terminal sent it.
type RawWriter struct{ To io.Writer }

// WriteEvents makes one write. A failure shows elsewhere, as a lost link or the command's end.
func (w RawWriter) WriteEvents(events []Event) {
	var raw []byte
	for _, event := range events {
		raw = append(raw, event.Raw...)
	}
	_, _ = w.To.Write(raw)
}

// EventKind says what an Event is.
type EventKind int

// The kinds of Event.
const (
	// Report is all that the user did not type or paste: an answer to a query, a
	// mouse or focus report, or bytes with no known meaning. A long one comes in pieces.
	Report EventKind = iota
	KeyEvent
	// A bracketed paste is a PasteStart, any number of PasteText, and a PasteEnd.
	PasteStart
	PasteText
	PasteEnd
)

// Events returns the events of input that is all there.
func Events(input []byte) []Event {
	var p inputParser
	p.parse(input)
	p.pause()
	return p.events
}

// Decoder turns the bytes that are read from a terminal into events.
//
// How the input is split across writes does not change the events, except that a
// paste's text comes in other pieces, and that a write of nothing but Esc is
// taken for that key at once. If the rest of a sequence follows it straight away,
// the sequence is still recognised, and its Raw lacks the Esc. No byte is held
// back for longer than 50 ms after the last write.
type Decoder struct {
	handle func([]Event)

	mu     sync.Mutex // guards the rest, and keeps the calls of handle in order
	parser inputParser
	timer  *time.Timer // runs while the parser is inside a sequence
	writes int         // tells a timer that fired too late that it is out of date
}

// NewDecoder returns a Decoder that calls handle with the events of each write,
// and from another goroutine with those that had to wait. Calls never overlap.
func NewDecoder(handle func([]Event)) *Decoder { return &Decoder{handle: handle} }

// Write decodes the bytes of one read. It never fails.
func (d *Decoder) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopTimer()
	loneEsc := d.parser.state == inputIdle && bytes.Equal(p, []byte{esc})
	d.parser.parse(p)
	if loneEsc {
		d.parser.passOn(KeyEvent, Key{Code: esc})
	}
	if d.parser.unfinished() {
		write := d.writes
		d.timer = time.AfterFunc(sequenceWait, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.writes == write {
				d.parser.pause()
				d.deliver()
			}
		})
	}
	d.deliver()
	return len(p), nil
}

// Flush passes on what is held back. Call it at the end of the input.
func (d *Decoder) Flush() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopTimer()
	d.parser.pause()
	d.deliver()
}

func (d *Decoder) stopTimer() {
	d.writes++
	if d.timer != nil {
		d.timer.Stop()
	}
}

func (d *Decoder) deliver() {
	if events := d.parser.events; len(events) > 0 {
		d.parser.events = nil
		d.handle(events)
	}
}
