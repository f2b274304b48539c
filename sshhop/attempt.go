package sshhop

import (
	"io"
	"sync"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// attempt is a launch script that has been sent to a session. Its goroutines
// read the session's streams, take the notes out, and hold the command's output
// back until accept is called. discard ends them, and closes the session.
type attempt struct {
	*pool.Session

	// firstNote gives the first note. It is closed without one if the session ends.
	firstNote chan shell.Note
	// answers are those that came before it.
	answers shell.Answers
	// noise is the end of the output before it. Read it only once firstNote is closed.
	noise tail
	// notes gives the later ones.
	notes chan shell.Note
	// over is closed once the session has ended, with status or lost set.
	over   chan struct{}
	status int
	lost   bool
	// drained is closed once its output has been passed on.
	drained chan struct{}

	process shell.Process

	// Output waits for these, which accept sets.
	stdout, stderr io.Writer
	accepted       chan struct{}
	discarded      chan struct{}
	discard        func()
}

func send(sh *pool.Session, script string, pty bool) *attempt {
	a := &attempt{
		Session: sh, firstNote: make(chan shell.Note, 1), notes: make(chan shell.Note, 4),
		over: make(chan struct{}), drained: make(chan struct{}), accepted: make(chan struct{}), discarded: make(chan struct{}),
	}
	a.discard = sync.OnceFunc(func() {
		close(a.discarded)
		_ = sh.Close()
	})
	go io.WriteString(sh, script) // a failure ends the session too

	// Notes travel on stderr, which with a pty is the one stream.
	var pumps sync.WaitGroup
	if pty {
		pumps.Go(func() { a.pumpNoted(sh.Stdout(), &a.stdout) })
	} else {
		pumps.Go(func() { a.pumpNoted(sh.Stderr(), &a.stderr) })
		pumps.Go(a.pumpStdout)
	}
	go func() {
		pumps.Wait()
		close(a.drained)
	}()
	go func() {
		status, err := sh.Wait()
		a.status, a.lost = status, err != nil
		close(a.over)
	}()
	return a
}

// accept lets the command's output flow.
func (a *attempt) accept(stdout, stderr io.Writer) {
	a.stdout, a.stderr = stdout, stderr
	close(a.accepted)
}

func (a *attempt) awaitAccept() bool {
	select {
	case <-a.accepted:
		return true
	case <-a.discarded:
		return false
	}
}

// gate drops what comes before the Start note, which is start-up noise.
type gate struct{ to io.Writer }

func (g *gate) Write(p []byte) (int, error) {
	if g.to == nil {
		return len(p), nil
	}
	return g.to.Write(p)
}

// tail keeps the last bytes that were written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 512
	*t = append(*t, p[max(len(p)-keep, 0):]...)
	*t = (*t)[max(len(*t)-keep, 0):]
	return len(p), nil
}

// pumpNoted passes on the stream that carries the notes. to is read only after accept.
func (a *attempt) pumpNoted(from io.Reader, to *io.Writer) {
	out := gate{to: io.MultiWriter(&a.answers, &a.noise)}
	seenFirst := false
	splitter := shell.NewSplitter(a.Nonce, &out, func(note shell.Note) {
		if seenFirst {
			select {
			case a.notes <- note:
			case <-a.discarded:
			}
			return
		}
		if a.answers.Take(note) {
			return
		}
		seenFirst, out.to = true, nil
		a.firstNote <- note
		if note.Kind == shell.Start && a.awaitAccept() {
			out.to = *to
		}
	})
	transport.Copy(splitter, from)
	splitter.Flush()
	close(a.firstNote)
}

// pumpStdout passes on a stdout that is no pty. Its only note is Start, so all that
// follows is copied without a look.
func (a *attempt) pumpStdout() {
	var out gate
	splitter := shell.NewSplitter(a.Nonce, &out, func(shell.Note) {
		if a.awaitAccept() {
			out.to = a.stdout
		}
	})
	buf := make([]byte, 4096)
	for err := error(nil); out.to == nil && err == nil; {
		var n int
		n, err = a.Stdout().Read(buf)
		_, _ = splitter.Write(buf[:n])
	}
	splitter.Flush()
	transport.Copy(&out, a.Stdout())
}
