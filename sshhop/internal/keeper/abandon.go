package keeper

import (
	"context"
	"errors"
	"io"
	"sync"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// Without a pty, nothing on the host notices that a dl was killed. So when a
// launch hangs up without saying goodbye, its keeper ends the command.

// startWatch passes on a session's stderr, and learns from the first note which
// process the launch started. The launch itself may die before it gets that note.
type startWatch struct {
	stderr   io.Reader
	splitter *shell.Splitter // nil after the first note
	// started gives the process, or is closed if none was started.
	started chan shell.Process
}

func watchStart(sh *pool.Session) *startWatch {
	w := &startWatch{stderr: sh.Stderr(), started: make(chan shell.Process, 1)}
	w.splitter = shell.NewSplitter(sh.Nonce, io.Discard, func(note shell.Note) {
		if w.splitter != nil && note.Kind == shell.Start {
			w.started <- shell.ProcessOf(note)
		}
		w.splitter = nil
	})
	return w
}

func (w *startWatch) Read(p []byte) (int, error) {
	n, err := w.stderr.Read(p)
	if w.splitter != nil {
		_, _ = w.splitter.Write(p[:n]) // Discard takes everything
	}
	return n, err
}

// finish reads on to the first note, once the launch takes no more of the stream.
func (w *startWatch) finish() {
	defer close(w.started)
	for buf := make([]byte, 512); w.splitter != nil; {
		if _, err := w.Read(buf); err != nil {
			return
		}
	}
}

// endAbandoned ends the command of a launch that died, if it started one.
func (s *server) endAbandoned(ctx context.Context, p *pool.Pool, started <-chan shell.Process) {
	ctx, cancel := context.WithTimeout(ctx, abandonWait)
	defer cancel()
	var process shell.Process
	select {
	case process = <-started:
	case <-ctx.Done():
	}
	if process.PID == 0 {
		return
	}
	// A server with MaxSessions 1 never has room next to the command, so that takes
	// another login. There is nobody to ask, and if it fails only waiting is left.
	var once sync.Once
	dial := func(ctx context.Context, _ func()) (conn transport.Conn, err error) {
		once.Do(func() {
			recipe := s.lastRecipe.Load()
			conn, err = recipe.Route.Dial(ctx, transport.Dialing{Environ: recipe.Environ, RunDir: recipe.RunDir, Step: func(string) {}})
		})
		if conn == nil || err != nil {
			return nil, transport.ErrFull
		}
		return conn, nil
	}
	for {
		control, err := p.Open(ctx, pool.Request{Control: true}, dial)
		if err == nil {
			_, _ = control.RunScript(ctx, process.End("HUP"), nil) // nobody is left to tell
		}
		if !errors.Is(err, transport.ErrFull) {
			return
		}
	}
}
