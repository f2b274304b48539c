// Package launch decides what runs where, and with which environment.
//
// Start with [Run]. One value flows one way through it: a [Request] is resolved to a
// workspace, that and the place in it are entered, a plan is made, and the plan is started
// on a hop and gives an exit status. Each other exported function is one of dl's verbs.
//
// The work is done in the rooms under internal, which docs/dev/architecture.md lists.
// This package gives each of them the part of a request that it needs.
package launch

import (
	"os"
	"sync"

	"golang.org/x/term"

	"aid/launch/internal/localhost"
	"aid/launch/internal/request"
	"aid/sshhop"
)

// Caller is the process on whose behalf this package acts. Nothing here reads
// or changes the real process's environment or directory.
type Caller struct {
	Environ               []string
	Dir                   string
	Stdin, Stdout, Stderr *os.File
	UI                    UI
	// Terminal, if set, is locked by the caller once it draws on the terminal. A login then asks no question.
	Terminal *sync.RWMutex
}

// UI is everything that dl says for itself, short of an error.
type UI interface {
	Warn(msg string)
	Note(msg string)
	// Step reports one step for -v.
	Step(msg string)
	// Progress shows msg, with the time elapsed, until done is called.
	Progress(msg string) (done func())
	// Detail shows a line beside the latest progress.
	Detail(line string)
	// Pause clears the progress line, so that a question can be asked.
	Pause()
}

// The parts of a parsed command line.
type (
	// Request is the whole of it.
	Request = request.Request
	// Flags are the launch flags, which both programs take.
	Flags = request.Flags
	// Agent is what dl must know of the agent that aid chose.
	Agent = request.Agent
)

// ParseAgent reads what [Agent.Flags] wrote. It returns nil for no values.
func ParseAgent(values []string) *Agent { return request.ParseAgent(values) }

// Helper must be the first call in dl's main. If this process was started to
// keep a connection or to answer ssh's questions, it does that and exits.
func Helper() { sshhop.Helper() }

func (c Caller) machine() localhost.Machine { return localhost.Machine{Environ: c.Environ, Dir: c.Dir} }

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
