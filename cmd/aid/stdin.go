package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"aid/launch"
	"aid/launch/cli"
)

const (
	// stdinPatience is how long a pipe may be silent before aid takes it that nobody
	// writes to it. Many programs leave such a pipe open for their children.
	stdinPatience = 3 * time.Second
	// maxInput limits stdin, since aid reads all of it before the launch.
	maxInput = 8 << 20
)

// pipedInput returns what is piped or redirected to a one-turn run, if anything.
func pipedInput(timeout time.Duration) (string, error) {
	if cli.IsTerminal(os.Stdin) {
		return "", nil
	}
	if !stdinReady(time.Now().Add(stdinPatience)) {
		warn(fmt.Sprintf("nothing came on stdin within %v, so it is ignored; add </dev/null, or save a slow command's output first", stdinPatience))
		return "", nil
	}
	return readStdin(timeout)
}

// readStdin reads stdin to its end. A zero timeout waits for as long as that takes.
func readStdin(timeout time.Duration) (string, error) {
	var stdin stdinUntil
	if timeout > 0 {
		stdin.deadline = time.Now().Add(timeout)
	}
	data, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "", &launch.Error{Code: 124, Msg: fmt.Sprintf("stdin did not end within %v", timeout), Hint: "close it, or raise --timeout"}
	case errors.Is(err, unix.EBADF):
		return "", nil // nohup opens stdin for writing only, to say that there is no input
	case err != nil:
		return "", &launch.Error{Code: 255, Msg: "cannot read stdin: " + err.Error(), Hint: "give it a file or a pipe, or </dev/null"}
	case len(data) > maxInput:
		return "", cli.BadUsage("stdin is over the limit of 8 MiB").WithHint(tooLongHint)
	}
	return string(data), nil
}

// stdinUntil reads stdin with a deadline, which os.File cannot set on an inherited
// pipe. The zero deadline never comes.
type stdinUntil struct{ deadline time.Time }

// Read waits first only if there is a deadline, since macOS shows the end of a named FIFO only once
// to select, and always to read. It avoids os.Stdin, whose poller never sees that end there.
func (s stdinUntil) Read(p []byte) (int, error) {
	for wait := !s.deadline.IsZero(); ; wait = true {
		if wait && !stdinReady(s.deadline) {
			return 0, os.ErrDeadlineExceeded
		}
		switch n, err := unix.Read(0, p); {
		case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

// stdinReady waits until a read of stdin would not block, and reports whether that
// was before the deadline. It uses select, since poll on macOS misses the end of a named FIFO.
func stdinReady(deadline time.Time) bool {
	for deadline.IsZero() || time.Now().Before(deadline) {
		var readable unix.FdSet
		readable.Set(0)
		tick := unix.NsecToTimeval(int64(100 * time.Millisecond))
		n, err := unix.Select(1, &readable, nil, nil, &tick)
		if n > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			return true // the read reports what is wrong
		}
	}
	return false
}

// setStdin replaces stdin with a file that holds text. Unlike a pipe, that needs no
// writer once this process has become dl.
func setStdin(text string) error {
	file, err := fileWith(text)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Dup2(int(file.Fd()), 0)
}

// fileWith returns an open file that holds text and has no name.
func fileWith(text string) (*os.File, error) {
	if text == "" {
		return os.Open(os.DevNull)
	}
	file, err := os.CreateTemp("", "aid-")
	if err == nil {
		err = os.Remove(file.Name())
	}
	if err == nil {
		_, err = file.WriteAt([]byte(text), 0)
	}
	if err != nil {
		return nil, &launch.Error{Code: 255, Msg: "cannot keep the agent's input: " + err.Error(), Hint: "set TMPDIR to a folder with room in it"}
	}
	return file, nil
}

// takeKeysFromTerminal makes the terminal on stdout the stdin too, so that an agent
// whose prompt was piped in can still be typed to.
func takeKeysFromTerminal() error {
	if cli.IsTerminal(os.Stdin) || !cli.IsTerminal(os.Stdout) {
		return nil
	}
	return unix.Dup2(1, 0)
}

func warn(msg string) { fmt.Fprintln(cli.Writer(os.Stderr), "aid: "+msg) }
