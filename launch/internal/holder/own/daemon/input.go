package daemon

import (
	"bytes"
	"io"
	"os"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"aid/launch/internal/holder/own/wire"
	"aid/sshhop/terminal"
)

// input is the one way to the command's input. It counts what each dl has typed, so that one which
// returns can go on at the byte. It lets nothing else into an open paste, and closes one that is not finished.
type input struct {
	command io.Writer
	// writing is held for each write to the command, which may take any time.
	writing sync.Mutex

	mu sync.Mutex // guards the rest
	// pending is counted, and is written before anything else.
	pending []byte
	framer  terminal.Framer
	// sources are the latest attachments. An open paste is the last one's.
	sources []*source
	// feed is the attach that may type, or nil.
	feed *feed
	// moved is when the command last took some input.
	moved time.Time
}

// source is one dl, through any number of attaches.
type source struct {
	token string
	wire.Input
}

// feed takes the input of one attach.
type feed struct {
	input  *input
	source *source
	detach func()
}

// attach returns the feed of a new attach, in place of any other, and where its dl's input stands.
// An empty token is that of a dl which cannot resume. detach ends the attach.
func (in *input) attach(token string, detach func()) (*feed, wire.Input) {
	in.mu.Lock()
	defer in.mu.Unlock()
	from := &source{token, wire.Input{Known: token != ""}}
	i := in.find(token)
	if i < 0 || i != len(in.sources)-1 {
		in.closePaste()
	}
	if i >= 0 {
		from = in.sources[i]
		in.sources = slices.Delete(in.sources, i, i+1)
	}
	in.sources = append(in.sources[max(len(in.sources)-maxSources+1, 0):], from)
	in.framer.Rewind()
	in.feed = &feed{in, from, detach}
	return in.feed, from.Input
}

func (in *input) find(token string) int {
	return slices.IndexFunc(in.sources, func(s *source) bool { return s.token == token && token != "" })
}

// Write gives the command input, and waits until that has taken it.
func (f *feed) Write(p []byte) (int, error) {
	in := f.input
	in.mu.Lock()
	if in.feed != f {
		in.mu.Unlock()
		return 0, errDetached
	}
	if whole := in.framer.Take(p); len(whole) > 0 {
		in.pending = append(in.pending, whole...)
		f.source.Bytes, f.source.PasteClosed = f.source.Bytes+int64(len(whole)), false
	}
	in.mu.Unlock()
	in.flush()
	return len(p), nil
}

// close is for when the attach has ended. Its dl has a while to return and finish a paste.
func (f *feed) close() {
	in := f.input
	time.AfterFunc(resumeWait, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.feed == f {
			in.closePaste()
		}
	})
}

// leave closes the paste of a dl that will not return, and says where its input stands.
func (in *input) leave(token string) wire.Input {
	in.mu.Lock()
	defer in.mu.Unlock()
	i := in.find(token)
	if i < 0 {
		return wire.Input{}
	}
	if i == len(in.sources)-1 {
		in.closePaste()
		in.feed = nil
	}
	return in.sources[i].Input
}

func (in *input) inPaste() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.framer.InPaste()
}

// closePaste ends an open paste, and with it the attach, whose further input would be taken for keys.
// A dl that is still there attaches again, and learns of it.
func (in *input) closePaste() {
	if !in.framer.InPaste() {
		return
	}
	in.framer, in.pending = terminal.Framer{}, append(in.pending, terminal.PasteEndMarker...)
	go in.flush()
	in.feed.source.PasteClosed = true
	in.feed.detach()
	in.feed = nil
}

func (in *input) flush() {
	in.writing.Lock()
	defer in.writing.Unlock()
	in.mu.Lock()
	pending := in.pending
	in.pending = nil
	in.mu.Unlock()
	if len(pending) == 0 {
		return
	}
	_, _ = in.command.Write(pending) // the pty outlives the command
	in.mu.Lock()
	defer in.mu.Unlock()
	in.moved = time.Now()
}

// interject has write give the command text of the holder's own, and say how much of it was taken. It first waits
// for the end of an open paste, and closes one that has stalled for as long as patience. If text is a paste and is
// cut short, it is closed too. interject fails with os.ErrDeadlineExceeded if the command takes no input for long.
func (in *input) interject(text []byte, patience time.Duration, write func() (int, error)) error {
	for began := time.Now(); !in.takeTurn(patience); time.Sleep(readPause) {
		in.mu.Lock()
		stuck := min(time.Since(began), time.Since(in.moved)) > unreadAfter
		in.mu.Unlock()
		if stuck {
			return os.ErrDeadlineExceeded
		}
	}
	defer in.writing.Unlock()
	n, err := write()
	if rest := restOfPaste(text, n); len(rest) > 0 {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.pending = append(rest, in.pending...)
		go in.flush()
	}
	return err
}

// takeTurn locks writing, if that is free and the command's input is not inside a paste.
func (in *input) takeTurn(patience time.Duration) bool {
	if !in.writing.TryLock() {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.pending) == 0 && time.Since(in.moved) > patience {
		in.closePaste()
	}
	if len(in.pending) > 0 || in.framer.InPaste() {
		in.writing.Unlock()
		return false
	}
	return true
}

// restOfPaste returns the least that ends text well after n bytes, if it is a paste.
func restOfPaste(text []byte, n int) []byte {
	body, isPaste := bytes.CutSuffix(text, []byte(terminal.PasteEndMarker))
	if !isPaste || n == 0 {
		return nil
	}
	if n >= len(body) {
		return bytes.Clone(text[n:])
	}
	end := max(n, len(terminal.PasteStartMarker))
	for !utf8.RuneStart(text[end]) {
		end++
	}
	return slices.Concat(text[n:end], text[len(body):])
}
