package sshhop

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"aid/sshhop/internal/stdio"
	"aid/sshhop/internal/transport"
)

// feedInput passes Stdin on to the command until stop is called. If a read fails
// the monitor hears of it, and the command is not told that its input has ended.
func (m *monitor) feedInput() (stop func()) {
	from, stop := interruptible(m.streams.Stdin)
	go func() {
		if err := feed(m.attempt, from, m.cmd.TTY); err != nil && !errors.Is(err, stdio.ErrStopped) {
			m.inputErr <- err
		}
	}()
	return stop
}

// interruptible returns a reader of stdin, and a way to stop reading if it is a file.
func interruptible(stdin io.Reader) (from io.Reader, stop func()) {
	file, isFile := stdin.(*os.File)
	switch {
	case stdin == nil || isFile && file == nil:
		return strings.NewReader(""), func() {}
	case isFile:
		if reader, err := stdio.NewReader(file); err == nil {
			return reader, reader.Stop
		}
	}
	return stdin, func() {}
}

// feed passes on all of the input and then its end. It returns only a failure
// to read: a command is free to stop taking its input.
func feed(to transport.Session, from io.Reader, pty bool) error {
	last, source := &lastByte{to: to, last: '\n'}, &lastError{from: from}
	transport.Copy(last, source)
	if source.err != nil && !errors.Is(source.err, io.EOF) {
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

// untilWriter discards what is written once done is closed, and stops waiting for a write that is
// under way. A command that has ended reads no more, so that write may never return.
type untilWriter struct {
	to   io.Writer
	done <-chan struct{}
}

func (w untilWriter) Write(p []byte) (int, error) {
	select {
	case <-w.done:
		return len(p), nil
	default:
	}
	written, input := make(chan error, 1), bytes.Clone(p)
	go func() {
		_, err := w.to.Write(input)
		written <- err
	}()
	select {
	case err := <-written:
		return len(p), err
	case <-w.done:
		return len(p), nil
	}
}

// lastByte is a writer that remembers the last byte written.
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
