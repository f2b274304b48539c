package tty

import (
	"io"
	"sync/atomic"
	"time"

	"aid/sshhop/terminal"
)

// pasteSilence is how long a terminal may pause in a paste that nobody wants any more.
const pasteSilence = time.Second

// Reader reads a terminal's input as events. It can be stopped and started, and its
// one parser goes on where it was. Its methods are for one goroutine at a time.
type Reader struct {
	open    func() (from io.Reader, stop func())
	decoder *terminal.Decoder
	inPaste atomic.Bool
	// progress has a value if there were events since it was last read.
	progress chan struct{}

	stop func()        // nil while it is stopped
	done chan struct{} // closed when the latest reading has ended
}

// NewReader returns a stopped Reader. open begins a reading of the terminal.
func NewReader(open func() (from io.Reader, stop func()), handle func([]terminal.Event)) *Reader {
	r := &Reader{open: open, progress: make(chan struct{}, 1), done: make(chan struct{})}
	close(r.done)
	r.decoder = terminal.NewDecoder(func(events []terminal.Event) {
		last := events[len(events)-1].Kind
		r.inPaste.Store(last == terminal.PasteStart || last == terminal.PasteText)
		handle(events)
		select {
		case r.progress <- struct{}{}:
		default:
		}
	})
	return r
}

// Start reads in the background, unless it does so already.
func (r *Reader) Start() {
	if r.stop != nil {
		return
	}
	from, stop := r.open()
	earlier, done := r.done, make(chan struct{})
	r.stop, r.done = stop, done
	go func() {
		defer close(done)
		<-earlier
		_, _ = io.CopyBuffer(r.decoder, struct{ io.Reader }{from}, make([]byte, 4096)) // only stop or a hang-up ends it
	}()
}

// Stop leaves the terminal to another reader.
func (r *Reader) Stop() {
	if r.stop != nil {
		r.stop()
		r.stop = nil
	}
}

// Reading reports whether it has been started, and not stopped.
func (r *Reader) Reading() bool { return r.stop != nil }

// InPaste reports whether the input so far ends inside a paste.
func (r *Reader) InPaste() bool { return r.inPaste.Load() }

// StopAfterPaste is Stop, once a paste that is under way has ended or stalled.
// The next reader, such as a shell, would take the rest of it for keys.
func (r *Reader) StopAfterPaste() {
	defer r.Stop()
	for r.InPaste() {
		r.Start()
		select {
		case <-r.progress:
		case <-time.After(pasteSilence):
			return
		}
	}
}

// EndPaste ends a paste whose own end another reader may have taken. Call it while stopped.
func (r *Reader) EndPaste() {
	if r.InPaste() {
		_, _ = io.WriteString(r.decoder, terminal.PasteEndMarker)
	}
}

// Gate lets a paste, or an event that comes in pieces, through whole or not at all.
// The zero value is ready for use.
type Gate struct{ admitted bool }

// Split sorts events by whether the gate was open when they began. open is its state now.
func (g *Gate) Split(events []terminal.Event, open bool) (admitted, refused []terminal.Event) {
	for _, event := range events {
		if !event.Continues() {
			g.admitted = open
		}
		if g.admitted {
			admitted = append(admitted, event)
		} else {
			refused = append(refused, event)
		}
	}
	return admitted, refused
}
