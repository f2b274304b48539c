package sshhop

import (
	"context"
	"errors"

	"aid/sshhop/internal/transport"
)

// Size is the size of a pty, in cells and in pixels.
type Size = transport.Size

// Process is a command that [Hop.Start] has started. It is safe for concurrent use.
type Process struct {
	done   chan struct{} // closed once status and err are set
	status int
	err    error
}

// Start starts cmd, and returns once it runs. The end of ctx ends the command
// too. Any error is an *Error.
//
// Unlike Run, Start treats the streams as plain bytes even if they are a
// terminal: it sets no modes, reads no escape and follows no window size. Nor
// does it catch any signal of this process. So it can be used while another
// command has the terminal. A command that suspends itself is resumed at once.
func (h *Hop) Start(ctx context.Context, cmd Command, streams Streams) (*Process, error) {
	r := &run{hop: h, cmd: &cmd, streams: &streams, stty: func() []string { return sttyArgs(nil, streams.Size) }}
	m, err := r.start(ctx)
	if _, ok := errors.AsType[signalledError](err); ok {
		return nil, r.calledOff()
	}
	if err != nil {
		return nil, err
	}
	p := &Process{done: make(chan struct{})}
	m.resize(streams.Size)
	stopInput := m.feedInput()
	go func() {
		defer close(p.done)
		p.status, p.err = m.follow(ctx)
		stopInput()
		m.discard()
		m.out.await()
	}()
	return p, nil
}

// Wait waits until the command has ended and its output has been passed on, and
// returns what Run would. It may be called any number of times, or never.
//
// However the command ended, its Stdout and Stderr are no longer written to once Wait
// returns. So a caller that gives up on a pipe must close that too.
func (p *Process) Wait() (status int, err error) {
	<-p.done
	return p.status, p.err
}
