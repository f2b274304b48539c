package sshhop

import "context"

// Begun is a command that has started, and whose output is held back. The caller
// must call Run or Close.
type Begun struct {
	run     *run
	attempt *attempt
}

// Begin is the first half of [Hop.Run]: it starts cmd, and leaves the terminal
// alone. So the caller can act on the command's Answer before it shows the command.
// A pty gets the size and modes of the terminal behind like. Only the end of ctx
// cancels it. Any error is an *Error.
func (h *Hop) Begin(ctx context.Context, cmd Command, like Streams) (*Begun, error) {
	if err := validate(&cmd); err != nil {
		return nil, err
	}
	r := &run{hop: h, cmd: &cmd, stty: newForeground(&like).sttyFor(h)}
	a, err := r.launch(ctx)
	if err != nil {
		return nil, err
	}
	return &Begun{r, a}, nil
}

// Run is the second half, which shows the command on streams.
func (b *Begun) Run(ctx context.Context, streams Streams) (int, error) {
	defer b.Close()
	b.run.streams = &streams
	m := newMonitor(b.run, b.attempt)
	if streams.Started != nil {
		streams.Started()
	}
	return newForeground(&streams).follow(ctx, m)
}

// Close leaves the command. One with a pty gets a hang-up.
func (b *Begun) Close() { b.attempt.discard() }
