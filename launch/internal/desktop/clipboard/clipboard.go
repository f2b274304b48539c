// Package clipboard reads an image or a list of files from this machine's clipboard, through the program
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
	// laterPatience replaces it once the program has answered. A large image may have to be converted first.
	laterPatience = 5 * time.Second
	// longestRead bounds an image that keeps arriving, as a large one does on a busy machine.
	longestRead = 15 * time.Second
)

var (
	// ErrNothing means that there is no clipboard, that it holds neither an image nor files, or that its program failed.
	ErrNothing = errors.New("the clipboard holds no image and no file")
	// ErrTimedOut means that its program hung.
	ErrTimedOut = errors.New("the clipboard did not answer in time")
	// ErrTooLarge means that the clipboard's image is over the caller's limit.
	ErrTooLarge = errors.New("the clipboard's image is too large")
)

// Content is what was on the clipboard: an image, or else files.
type Content struct {
	Image []byte
	// Ext is the extension that suits Image, with its dot.
	Ext string
	// Files are the paths of what was copied in a file manager. On WSL they are Windows' paths.
	Files []string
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

// Read returns the clipboard's files, or its image if that has at most limit bytes. It gives up on a
// program that is silent for two seconds, or for five once it has answered, and leaves no process. The error
// is one of this package's, or the cause of ctx's end.
func (c Clipboard) Read(ctx context.Context, limit int64) (Content, error) {
	if c.path == "" {
		return Content{}, ErrNothing
	}
	timed, cancel := context.WithTimeout(ctx, longestRead)
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	defer silence.Stop()
	held, err := c.reader.read(func(decode decoder, args ...string) ([]byte, error) {
		return c.output(timed, args, func(r io.Reader) io.Reader { return decode(watchedReader{r, silence}) }, limit)
	})
	// The content decides, since xclip hands out its text for whatever type is asked for.
	held.Ext = filetype.ByContent(held.Image)
	switch {
	case ctx.Err() != nil:
		return Content{}, context.Cause(ctx)
	case err != nil && timed.Err() != nil:
		return Content{}, ErrTimedOut
	case err != nil || len(held.Files) == 0 && (held.Ext == "" || held.Ext == ".pdf"):
		return Content{}, ErrNothing
	case int64(len(held.Image)) > limit:
		return Content{}, ErrTooLarge
	}
	return held, nil
}

// watchedReader restarts a timer whenever bytes arrive.
type watchedReader struct {
	io.Reader
	silence *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.silence.Reset(laterPatience)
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
