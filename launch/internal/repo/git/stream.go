package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
)

// Pipe runs an argv in a workspace, with these streams. Either may be nil. A command
// that fails gives a *program.RunError.
type Pipe func(ctx context.Context, stdin io.Reader, stdout io.Writer, argv ...string) error

// Shell is p for a command that reads nothing, and whose output is short.
func (p Pipe) Shell(ctx context.Context, argv ...string) (string, error) {
	var out strings.Builder
	err := p(ctx, nil, &out, argv...)
	return out.String(), err
}

// maxAnswer bounds the lines that a job may send before the line "over".
const maxAnswer = 8 << 20

// stream is a job that runs while dl reads its answers and writes to it.
type stream struct {
	in  *io.PipeWriter
	out *bufio.Reader

	// cancel ends the job, and detach keeps the caller's context from doing so.
	cancel func()
	detach func() bool
	left   sync.Once
	ended  chan struct{}
	err    error // the job's, once ended is closed
}

func (j job) start(ctx context.Context, pipe Pipe, args ...string) *stream {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	own, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &stream{in: in, out: bufio.NewReader(out), ended: make(chan struct{})}
	s.cancel = func() {
		cancel()
		out.Close()
	}
	s.detach = context.AfterFunc(ctx, s.cancel)
	go func() {
		defer cancel()
		s.err = asError(pipe(own, stdin, stdout, j.argv(args)...))
		close(s.ended)
		stdin.Close()
		stdout.Close()
	}()
	return s
}

// answer reads up to the line "over". If the job ends first, it returns as much as it gave.
func (s *stream) answer() (text string, err error) {
	var lines []byte
	for len(lines) < maxAnswer {
		line, err := s.out.ReadSlice('\n')
		if string(line) == "over\n" {
			return string(lines), nil
		}
		if lines = append(lines, line...); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return string(lines), cmp.Or(s.wait(), error(&Error{Reason: "git's answer there was cut short"}))
		}
	}
	s.cancel()
	return "", &Error{Reason: "git's answer there does not end"}
}

// wait ends the job's input, and waits for the job to end.
func (s *stream) wait() error {
	s.leave()
	<-s.ended
	return s.err
}

// leave ends the job's input, and drops the rest of its output.
func (s *stream) leave() {
	s.left.Do(func() {
		s.in.Close()
		go func() { _, _ = io.Copy(io.Discard, s.out) }()
	})
}

// feed gives the job the rest of its input, and returns its answer to that.
func (s *stream) feed(write func(io.Writer) error) (text string, err error) {
	written := make(chan error, 1)
	go func() {
		written <- write(s.in)
		s.in.Close()
	}()
	text, err = s.answer()
	s.leave()
	// If the input broke off on this side, that is why the job failed.
	if cause := <-written; err != nil && cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return text, cause
	}
	return text, err
}
