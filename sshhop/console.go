package sshhop

import (
	"io"
	"os"
	"strconv"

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
// if there is a pty. It signals left when the user types the escape.
func (r *run) takeInput(to transport.Session, left chan<- struct{}) (release func()) {
	from, stopReading := r.cmd.Stdin, func() {}
	if r.terminal != nil {
		if keys, err := r.terminal.Keys(); err == nil {
			from, stopReading = keys, keys.Close
		}
	}
	if !r.cmd.TTY {
		go func() {
			if from != nil {
				transport.Copy(to, from)
			}
			_ = to.CloseWrite() // the command may be gone
		}()
		return stopReading
	}
	if r.terminal == nil {
		go typeAll(to, from)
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

// typeAll ends with Ctrl-D, which is how a pty is told that its input is over.
// The first only ends a line that was left open.
func typeAll(to io.Writer, from io.Reader) {
	last := &lastByte{to: to, last: '\n'}
	if from != nil {
		transport.Copy(last, from)
	}
	eof := "\x04"
	if last.last != '\n' {
		eof += eof
	}
	_, _ = io.WriteString(to, eof) // the command may be gone
}

type lastByte struct {
	to   io.Writer
	last byte
}

func (l *lastByte) Write(p []byte) (int, error) {
	l.last = p[len(p)-1]
	return l.to.Write(p)
}
