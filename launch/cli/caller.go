package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"aid/launch"
	"aid/sshhop/terminal"
)

// Caller describes this process to package launch.
func Caller(ui launch.UI) launch.Caller {
	// A directory that was removed is no reason to refuse a launch elsewhere.
	dir, _ := os.Getwd()
	return launch.Caller{Environ: os.Environ(), Dir: dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, UI: ui}
}

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Writer wraps a standard stream so that a write waits for room instead of failing,
// even if another process has made the stream non-blocking.
func Writer(stream io.Writer) io.Writer { return terminal.Writer(stream) }

// Silent is a launch.UI that says nothing.
type Silent struct{}

// Warn does nothing.
func (Silent) Warn(string) {}

// Note does nothing.
func (Silent) Note(string) {}

// Detail does nothing.
func (Silent) Detail(string) {}

// Step does nothing.
func (Silent) Step(string) {}

// Progress does nothing.
func (Silent) Progress(string) func() { return func() {} }

// Pause does nothing.
func (Silent) Pause() {}
