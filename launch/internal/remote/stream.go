package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
)

const (
	// maxLine bounds what Line reads, and maxAnswer what Answer does.
	maxLine   = 16 << 10
	maxAnswer = 8 << 20
)

var errTooLong = &Error{Reason: "the workspace's answer is too long"}

// Stream is a script that runs while dl reads its answers and writes to it.
type Stream struct {
	// Reader is the script's stdout.
	*bufio.Reader
	stdin *io.PipeWriter

	// cancel ends the script, and detach keeps the caller's context from doing so.
	cancel func()
	detach func() bool
	left   sync.Once
	ended  chan struct{}
	err    error // the script's, once ended is closed
}

// Start starts cmd, and returns at once. A failure shows as the end of the output. The caller must call Close.
func Start(ctx context.Context, r Runner, cmd Command) *Stream {
	stdin, toScript := io.Pipe()
	fromScript, stdout := io.Pipe()
	cmd.Stdin, cmd.Stdout = stdin, stdout
	own, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	s := &Stream{Reader: bufio.NewReaderSize(fromScript, maxLine), stdin: toScript, ended: make(chan struct{})}
	s.cancel = func() {
		cancel(context.Cause(ctx))
		fromScript.Close()
	}
	s.detach = context.AfterFunc(ctx, s.cancel)
	go func() {
		defer cancel(nil)
		s.err = Run(own, r, cmd)
		close(s.ended)
		stdin.Close()
		stdout.Close()
	}()
	return s
}

// Talk starts cmd, and calls talk. It then ends the script's input, and waits for the script's end.
// If talk fails, so does Talk, and the script is ended. If the script has failed first, that is the error.
func Talk(ctx context.Context, r Runner, cmd Command, talk func(*Stream) error) error {
	s := Start(ctx, r, cmd)
	defer s.Close()
	err := talk(s)
	if errors.Is(err, errTooLong) {
		s.cancel()
		return err
	}
	select {
	case <-s.ended:
	default:
		if err != nil && ctx.Err() == nil {
			s.cancel()
			_ = s.Wait()
			return err
		}
	}
	return cmp.Or(s.Wait(), err)
}

// Close ends the script's input, and lets the script end by itself. Waiting for that would cost a round trip.
func (s *Stream) Close() {
	s.detach()
	s.leave()
}

// leave ends the script's input, and drops the rest of its output.
func (s *Stream) leave() {
	s.left.Do(func() {
		s.stdin.Close()
		go func() { _, _ = io.Copy(io.Discard, s.Reader) }()
	})
}

// Wait ends the script's input, drops the rest of its output, and returns its error.
func (s *Stream) Wait() error {
	s.leave()
	<-s.ended
	return s.err
}

// Line reads a line of the script's, without its end.
func (s *Stream) Line() (string, error) {
	line, err := s.ReadSlice('\n')
	return strings.TrimSuffix(string(line), "\n"), err
}

// Lines reads lines up to an empty one. It fails if there are more than limit.
func (s *Stream) Lines(limit int) ([]string, error) {
	var lines []string
	for len(lines) <= limit {
		line, err := s.Line()
		if line == "" || err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
	return nil, errTooLong
}

// Answer reads up to the line "over". If the script ends first, it returns as much as there was, and the script's error.
func (s *Stream) Answer() (string, error) {
	var text []byte
	for len(text) < maxAnswer {
		line, err := s.ReadSlice('\n')
		if string(line) == "over\n" && (len(text) == 0 || text[len(text)-1] == '\n') {
			return string(text), nil
		}
		if text = append(text, line...); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return string(text), cmp.Or(s.Wait(), error(&Error{Reason: "the workspace's answer was cut short"}))
		}
	}
	s.cancel()
	return "", errTooLong
}

// Say writes to the script in the background, so that the script may answer as it reads.
// A failure shows as the end of its output. Read the whole answer before saying more.
func (s *Stream) Say(text string) { go io.WriteString(s.stdin, text) }

// Finish is Say for the last of the input, which it then ends.
func (s *Stream) Finish(input io.Reader) {
	go func() {
		_, _ = io.Copy(s.stdin, input)
		s.stdin.Close()
	}()
}

// Feed has write give the script the last of its input, and returns the Answer to that.
func (s *Stream) Feed(write func(io.Writer) error) (string, error) {
	written := make(chan error, 1)
	go func() {
		written <- write(s.stdin)
		s.stdin.Close()
	}()
	text, err := s.Answer()
	s.leave()
	// If the input broke off on this side, that is why the script failed. It may also have
	// succeeded, since bsdtar takes an archive that ends between two files for whole.
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return text, cause
	}
	return text, err
}
