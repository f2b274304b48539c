package sshhop

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"aid/sshhop/internal/stdio"
	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// screen returns the terminal that the output goes to, or nil.
func (r *run) screen() *tty.Terminal {
	file, _ := r.cmd.Stdout.(*os.File)
	return tty.Of(file)
}

// size is zero when neither stdin nor stdout has one.
func (r *run) size() transport.Size {
	for _, t := range []*tty.Terminal{r.terminal, r.screen()} {
		if t != nil && t.Size().Cols > 0 {
			return t.Size()
		}
	}
	return transport.Size{}
}

// modes makes the pty like the local terminal.
func (r *run) modes() []string {
	modes := []string{"sane", "ixon", "iutf8"}
	if r.terminal != nil {
		modes = r.terminal.Stty()
	}
	if size := r.size(); size.Cols > 0 {
		modes = append(modes, "rows", strconv.Itoa(int(size.Rows)), "cols", strconv.Itoa(int(size.Cols)))
	}
	return modes
}

// takeInput feeds the command until release is called, with the terminal raw
// if there is a pty. It signals left when the user types the escape. A failed
// read goes to unread, and the command is not told that its input has ended.
func (r *run) takeInput(to transport.Session, left chan<- struct{}, unread chan<- error) (release func()) {
	from, stopReading := r.input()
	if !r.cmd.TTY || r.terminal == nil {
		go func() {
			if err := feed(to, from, r.cmd.TTY); err != nil && !errors.Is(err, stdio.ErrStopped) {
				unread <- err
			}
		}()
		return stopReading
	}

	if r.cmd.Resumable && r.hop.lost.PID != 0 {
		r.terminal.Discard() // typed at a screen that was not there
	}
	_ = r.terminal.Raw() // fails only once the terminal is gone
	go relayKeys(to, from, r.hop.escape(), left)
	return func() {
		stopReading()
		r.terminal.Restore()
	}
}

// input returns Stdin, and a way to stop reading it if it is a file.
func (r *run) input() (from io.Reader, stop func()) {
	file, _ := r.cmd.Stdin.(*os.File)
	switch {
	case r.terminal != nil:
		if keys, err := r.terminal.Keys(); err == nil {
			return keys, keys.Close
		}
	case file != nil:
		if reader, err := stdio.NewReader(file); err == nil {
			return reader, reader.Stop
		}
	case r.cmd.Stdin == nil || r.cmd.Stdin == io.Reader(file):
		return strings.NewReader(""), func() {}
	}
	return r.cmd.Stdin, func() {}
}

func (h *Hop) escape() *tty.Escape {
	if h.route == nil {
		return tty.NewEscape('~')
	}
	if char, ok := h.route.Escape(); ok {
		return tty.NewEscape(char)
	}
	return nil
}

func relayKeys(to io.Writer, from io.Reader, escape *tty.Escape, left chan<- struct{}) {
	buf, filtered := make([]byte, 4096), []byte{}
	for {
		n, err := from.Read(buf)
		keys, leave := buf[:n], false
		if escape != nil {
			filtered, leave = escape.Filter(filtered[:0], keys)
			keys = filtered
		}
		if len(keys) > 0 {
			_, _ = to.Write(keys) // on a dead link the escape must still be seen
		}
		if leave {
			left <- struct{}{}
		}
		if leave || err != nil {
			return
		}
	}
}

// feed passes on all of the input and then its end. It returns only a failure
// to read: a command is free to stop taking its input.
func feed(to transport.Session, from io.Reader, pty bool) error {
	last, source := &lastByte{to: to, last: '\n'}, &lastError{from: from}
	if transport.Copy(last, source); source.err != nil && !errors.Is(source.err, io.EOF) {
		return source.err
	}
	if !pty {
		_ = to.CloseWrite()
		return nil
	}
	// Ctrl-D tells a pty that its input is over. The first only ends a line that was left open.
	eof := "\x04"
	if last.last != '\n' {
		eof += eof
	}
	_, _ = io.WriteString(to, eof)
	return nil
}

type lastByte struct {
	to   io.Writer
	last byte
}

func (l *lastByte) Write(p []byte) (int, error) {
	l.last = p[len(p)-1]
	return l.to.Write(p)
}

// lastError is a reader that remembers how its last read went.
type lastError struct {
	from io.Reader
	err  error
}

func (l *lastError) Read(p []byte) (n int, err error) {
	n, l.err = l.from.Read(p)
	return n, l.err
}
