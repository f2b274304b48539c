package sshhop

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"aid/sshhop/internal/tty"
)

// This file finds out when a dropped link has cost the user input, for
// Options.InputDropped. That can happen before the drop is noticed, or after.

// lastTyping remembers the latest input to a command, to tell whether that arrived.
type lastTyping struct {
	latest atomic.Pointer[typing]
}

// typing is the moment of some input, and how much output had come by then.
type typing struct {
	at     time.Time
	output int64
}

// watch returns a writer that passes input on to a command whose output is out.
func (l *lastTyping) watch(to io.Writer, out *output) io.Writer {
	return io.MultiWriter(tty.OnTyping(func() { l.latest.Store(&typing{time.Now(), out.total.Load()}) }), to)
}

// unanswered reports whether there was input lately, and no output after it. If the
// link has just been given up, that input most likely went into its silence.
func (l *lastTyping) unanswered(out *output) bool {
	t := l.latest.Load()
	return t != nil && t.output == out.total.Load() && time.Since(t.at) < unnoticedSilence
}

// inputSink reads and drops what is typed while the link is down. It reads only
// while nobody holds it, so that it does not take the answer to a question.
type inputSink struct {
	stdin   *os.File
	dropped func()

	mu    sync.Mutex // protects the two below
	holds int
	stop  func()
}

// sinkInput discards what is typed on stdin until stop is called, and tells
// Options.InputDropped of it. It reads nothing if that is nil, or if a proxy may be
// asking on the same terminal.
func (c *connector) sinkInput(stdin *os.File, t *tty.Terminal) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opts.InputDropped == nil || c.proxyTerminal {
		return func() {}
	}
	t.MuteUnbuffered()
	sink := &inputSink{stdin: stdin, dropped: c.opts.InputDropped}
	sink.start()
	c.sink = sink
	return func() { sink.hold() }
}

// holdInput pauses the sink, if there is one, so that the caller can read the terminal
// until release is called.
func (c *connector) holdInput() (release func()) {
	c.mu.Lock()
	sink := c.sink
	c.mu.Unlock()
	if sink == nil {
		return func() {}
	}
	return sink.hold()
}

func (s *inputSink) start() {
	keys, stop := interruptible(s.stdin)
	s.stop = stop
	go func() { _, _ = io.Copy(tty.OnTyping(s.dropped), keys) }() // only stop or a hang-up ends it
}

func (s *inputSink) hold() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holds++; s.holds == 1 {
		s.stop()
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.holds--; s.holds == 0 {
			s.start()
		}
	}
}
