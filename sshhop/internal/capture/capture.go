// Package capture collects a program's output, even if a child of the program
// keeps the pipe open.
//
// exec.Cmd's WaitDelay does not do. It closes the pipe with whatever is still
// unread, so on a busy machine it cuts the program's own output short.
package capture

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// Start is cmd.Start, and wait is cmd.Wait. Once wait has returned, cmd's Stdout and Stderr
// have all that the program wrote. Its children get linger after its exit to add to that.
// Both writers must be comparable, as pointers are.
func Start(cmd *exec.Cmd, linger time.Duration) (wait func() error, err error) {
	var pipes []*pipe
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		writer := *stream
		if _, isFile := writer.(*os.File); isFile || writer == nil {
			continue
		}
		readEnd, writeEnd, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer writeEnd.Close()
		pipes = append(pipes, startCopy(writer, readEnd))
		if cmd.Stderr == writer { // one pipe for both keeps their order
			cmd.Stderr = writeEnd
		}
		*stream = writeEnd
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() error {
		err := cmd.Wait()
		deadline := time.Now().Add(linger)
		for _, p := range pipes {
			err = cmp.Or(err, p.finish(deadline))
		}
		return err
	}, nil
}

// A pipe is copied to a writer in the background.
type pipe struct {
	file *os.File
	done chan error
}

func startCopy(to io.Writer, from *os.File) *pipe {
	p := &pipe{file: from, done: make(chan error, 1)}
	go func() {
		defer from.Close()
		_, err := io.Copy(to, from)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = drain(to, from)
		}
		p.done <- err
	}()
	return p
}

// finish waits for the copy, which waits for more output until the deadline.
func (p *pipe) finish(deadline time.Time) error {
	_ = p.file.SetReadDeadline(deadline) // it is closed if the copy is over
	return <-p.done
}

// largestPipe is the most that a program can make a pipe hold without privileges.
const largestPipe = 1 << 20

// drain copies what is in the pipe now. It reads once, since a child may write for ever.
func drain(to io.Writer, from *os.File) error {
	conn, err := from.SyscallConn()
	if err != nil {
		return err
	}
	rest, n := make([]byte, largestPipe), 0
	err = conn.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), rest) }) // an empty pipe gives EAGAIN
	if n > 0 {
		_, err = to.Write(rest[:n])
	}
	return err
}
