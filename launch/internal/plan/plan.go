// Package plan is what a launch has decided on: what runs on the hop, where, and
// with which environment. A plan can be run, or described for --dry-run.
package plan

import (
	"time"

	"aid/launch/internal/env"
	"aid/sshhop"
)

// Plan is one launch's command.
type Plan struct {
	// Argv is empty for the user's shell.
	Argv []string
	// Dirs are entered in turn, and Enter is shell code that may go on from there. Library is what that needs.
	Dirs    []string
	Enter   string
	Library []string
	Env     env.Environment
	TTY     bool
	// Prepare is shell code that must run before the agent first does, as its installer may make it.
	Prepare string
	// Timeout and MaxOutput end the command, unless they are zero.
	Timeout   time.Duration
	MaxOutput int64
	// FreshLogin reads the login environment anew, as is due after an install.
	FreshLogin bool
}

// Command is the plan as a hop runs it.
func (p Plan) Command() sshhop.Command {
	return sshhop.Command{
		Argv:       p.Argv,
		Dirs:       p.Dirs,
		Enter:      p.Enter,
		Library:    p.Library,
		Env:        p.Env.Set.Entries(),
		Unset:      p.Env.Unset,
		Setup:      p.Prepare,
		TTY:        p.TTY,
		Timeout:    p.Timeout,
		MaxOutput:  p.MaxOutput,
		FreshLogin: p.FreshLogin,
	}
}
