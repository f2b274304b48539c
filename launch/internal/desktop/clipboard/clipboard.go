// Package clipboard reads an image from this machine's clipboard, through the program
// that the desktop has for that.
package clipboard

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"aid/launch/internal/desktop/filetype"
	"aid/launch/internal/localhost"
	"aid/sshhop/child"
	"aid/sshhop/environ"
)

const (
	// patience is how long a program may print nothing. It leaves time to end it within two seconds.
	patience = 1800 * time.Millisecond
	// longestRead bounds an image that keeps arriving, as a large one does on a busy machine.
	longestRead = 15 * time.Second
)

var (
	// ErrNoImage means that there is no clipboard, that it holds no image, or that its
	// program failed or hung.
	ErrNoImage = errors.New("the clipboard holds no image")
	// ErrTooLarge means that the clipboard's image is over the caller's limit.
	ErrTooLarge = errors.New("the clipboard's image is too large")
)

// Image is a picture that was on the clipboard.
type Image struct {
	Data []byte
	// Ext is the extension that suits Data, with its dot.
	Ext string
}

// Clipboard is this machine's clipboard. The zero value holds no image.
type Clipboard struct {
	reader  reader
	path    string // of the reader's program, or "" if that is not installed
	environ []string
}

// Find chooses the clipboard's program, without starting it. The program will not
// inherit the variables that private names.
func Find(machine localhost.Machine, private []string) Clipboard {
	return find(runtime.GOOS, machine, private)
}

func find(goos string, machine localhost.Machine, private []string) Clipboard {
	readers := readersFor(goos, machine)
	for _, r := range readers {
		if path := environ.LookPath(machine.Environ, r.program); path != "" {
			return Clipboard{reader: r, path: path, environ: environ.Without(machine.Environ, private...)}
		}
	}
	if len(readers) == 0 {
		return Clipboard{}
	}
	return Clipboard{reader: readers[0]}
}

// Program is the path of the program that reads the clipboard, or "" if there is none.
func (c Clipboard) Program() string { return c.path }

// Missing names the program that this desktop needs and lacks, and says how to get it.
// Both are empty if it is installed, or if this machine has no desktop.
func (c Clipboard) Missing() (program, hint string) {
	if c.path != "" {
		return "", ""
	}
	return c.reader.program, c.reader.hint
}

// Image returns the clipboard's image, if it has at most limit bytes. It gives up on a
// program that is silent for two seconds, and leaves no process. The error is ErrNoImage, ErrTooLarge, or the
// cause of ctx's end.
func (c Clipboard) Image(ctx context.Context, limit int64) (Image, error) {
	if c.path == "" {
		return Image{}, ErrNoImage
	}
	timed, cancel := context.WithTimeout(ctx, longestRead)
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	defer silence.Stop()
	data, err := c.reader.read(func(decode decoder, args ...string) ([]byte, error) {
		return c.output(timed, args, func(r io.Reader) io.Reader { return decode(watchedReader{r, silence}) }, limit)
	})
	// The content decides, since xclip hands out its text for whatever type is asked for.
	ext := filetype.ByContent(data)
	switch {
	case ctx.Err() != nil:
		return Image{}, context.Cause(ctx)
	case err != nil || ext == "" || ext == ".pdf":
		return Image{}, ErrNoImage
	case int64(len(data)) > limit:
		return Image{}, ErrTooLarge
	}
	return Image{Data: data, Ext: ext}, nil
}

// watchedReader restarts a timer whenever bytes arrive.
type watchedReader struct {
	io.Reader
	silence *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.silence.Reset(patience)
	}
	return n, err
}

// output runs the program and returns what it prints, decoded. Once that is longer than
// limit, it ends the program and returns what it has.
func (c Clipboard) output(ctx context.Context, args []string, decode decoder, limit int64) ([]byte, error) {
	stdout, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	cmd := &exec.Cmd{Path: c.path, Args: append([]string{c.path}, args...), Env: c.environ, Stdout: writeEnd}
	running, err := child.Start(cmd, true)
	writeEnd.Close()
	if err != nil {
		return nil, err
	}
	defer func() {
		// Stop alone would give a hung program time to tidy up, while the user's keys wait.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		running.Stop()
	}()
	defer context.AfterFunc(ctx, func() { stdout.Close() })()

	data, err := io.ReadAll(io.LimitReader(decode(stdout), limit+1))
	if err != nil || int64(len(data)) > limit {
		return data, err
	}
	// A program that fails may have printed only a part of the image.
	select {
	case <-running.Exited():
		if !cmd.ProcessState.Success() {
			return nil, &exec.ExitError{ProcessState: cmd.ProcessState}
		}
		return data, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
