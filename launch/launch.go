// Package launch decides what runs where, and with which environment.
//
// Start with [Run]. One value flows one way through it: a [Request] is resolved to
// a workspace, that is entered, a plan is made for it, and the plan runs on a hop
// and gives an exit status. Each other exported function is one of dl's verbs.
//
// The work is done in the rooms under internal, which docs/dev/architecture.md lists.
// This package gives each of them the part of a request that it needs.
package launch

import (
	"os"

	"golang.org/x/term"

	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// Caller is the process on whose behalf this package acts. Nothing here reads
// or changes the real process's environment or directory.
type Caller struct {
	Environ               []string
	Dir                   string
	Stdin, Stdout, Stderr *os.File
	UI                    UI
}

// UI is everything that dl says for itself, short of an error.
type UI interface {
	Warn(msg string)
	Note(msg string)
	// Step reports one step for -v.
	Step(msg string)
	// Progress shows msg, with the time elapsed, until done is called.
	Progress(msg string) (done func())
	// Pause clears the progress line, so that a question can be asked.
	Pause()
}

// detailOf returns the function that shows a line beside the latest progress. UI has no such
// method, so that older implementations still fit it; for those the function does nothing.
func detailOf(ui UI) func(line string) {
	if detailed, ok := ui.(interface{ Detail(line string) }); ok {
		return detailed.Detail
	}
	return func(string) {}
}

// Request is a command line, parsed.
type Request struct {
	Workspace string
	// Argv may start with NAME=value words. With no command it means a shell.
	Argv  []string
	Flags Flags
	// Agent is nil unless aid made the line.
	Agent *Agent
}

// Helper must be the first call in dl's main. If this process was started to
// keep a connection or to answer ssh's questions, it does that and exits.
func Helper() { sshhop.Helper() }

func (c Caller) machine() localhost.Machine { return localhost.Machine{Environ: c.Environ, Dir: c.Dir} }

func (c Caller) warnAll(warnings []string) {
	for _, warning := range warnings {
		c.UI.Warn(warning)
	}
}

// wantsPty reports whether a command gets a pty: by the flag, or else if it is run on a terminal.
func (c Caller) wantsPty(flags Flags) bool {
	if flags.TTY != nil {
		return *flags.TTY
	}
	return isTerminal(c.Stdin) && isTerminal(c.Stdout)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// valueOf returns what an optional flag was given, or the zero value.
func valueOf[T any](flag *T) (value T) {
	if flag != nil {
		value = *flag
	}
	return value
}
