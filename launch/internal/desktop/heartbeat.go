package desktop

import (
	"context"
	"io"
	"sync/atomic"
	"time"
)

// heartbeat sends empty lines to the desktop's scripts while the command is in use. A server that
// closes quiet sessions then closes theirs no sooner than the command's, and the relay
// notices if its folder has been cleaned away. An idle launch sends nothing.
type heartbeat struct {
	uses atomic.Int64
}

// noteUse records input or output of the command. It never blocks.
func (h *heartbeat) noteUse() { h.uses.Add(1) }

// into returns a script's stdin with the beats added. Each read of stdin must give whole
// lines. The result ends when stdin or ctx does.
func (h *heartbeat) into(ctx context.Context, stdin io.Reader) io.Reader {
	r, w := io.Pipe()
	ctx, stop := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = w.Close() })
	go func() {
		defer stop()
		_, _ = io.Copy(w, stdin) // either way the script's input is over
	}()
	go h.beat(ctx, w)
	return r
}

// beat writes the beats until ctx ends.
func (h *heartbeat) beat(ctx context.Context, w io.Writer) {
	tick := time.NewTicker(beatEvery)
	defer tick.Stop()
	for seen, used := h.uses.Load(), time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if uses := h.uses.Load(); uses != seen {
			seen, used = uses, time.Now()
		}
		if time.Since(used) < beatFor {
			_, _ = io.WriteString(w, "\n") // fails only once ctx has ended
		}
	}
}
