// Package launch decides what runs where, and with which environment.
//
// Start with [Run]. One value flows one way through it: a [Request] names a
// workspace, the two make a plan, and the plan runs on a hop and gives an exit
// status. Each other exported function is one of dl's verbs.
package launch

import (
	"os"

	"aid/sshhop/environ"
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

func (c Caller) lookupEnv(name string) (string, bool) { return environ.Lookup(c.Environ, name) }

func (c Caller) getenv(name string) string {
	value, _ := c.lookupEnv(name)
	return value
}
