package sshhop

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// Advice explains a failure that only a command's output shows.
type Advice struct {
	// Signs are texts of at most 64 bytes. They are looked for in the output of the
	// commands that a user sees: those with a pty, or with Streams.Started.
	Signs []string
	// Text is given to Options.Warn when the Hop is closed, if a sign was seen.
	Text string
}

const longestSign = 64

// signWatcher looks for signs in a stream, also across the ends of writes.
type signWatcher struct {
	signs []string

	mu   sync.Mutex // protects the fields below
	tail []byte
	seen bool
}

func (w *signWatcher) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p...)
	w.seen = w.seen || slices.ContainsFunc(w.signs, func(sign string) bool { return bytes.Contains(w.tail, []byte(sign)) })
	w.tail = slices.Delete(w.tail, 0, max(0, len(w.tail)-longestSign))
	return len(p), nil
}

// take reports whether a sign was seen since the last call.
func (w *signWatcher) take() (seen bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen, w.seen = w.seen, false
	return seen
}

// tapFor returns the writer for a copy of cmd's output, or nil.
func (w *signWatcher) tapFor(cmd *Command, streams *Streams) io.Writer {
	if len(w.signs) == 0 || !cmd.TTY && streams.Started == nil {
		return nil
	}
	return w
}
