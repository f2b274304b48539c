// Package plan is what a launch has decided on: what runs on the hop, where, with which
// environment, and what must hold there first. A plan is a value, made with no I/O. It can
// be described for --dry-run, or started: see [Start].
package plan

import (
	"context"
	"slices"
	"time"

	"aid/launch/internal/env"
	"aid/sshhop"
)

// Plan is one launch's command.
type Plan struct {
	// Argv is empty for the user's shell.
	Argv []string
	// Dirs are entered in turn.
	Dirs []string
	Env  env.Environment
	TTY  bool
	// Timeout and MaxOutput end the command, unless they are zero.
	Timeout   time.Duration
	MaxOutput int64
	// FreshLogin reads the login environment anew, as is due after an install.
	FreshLogin bool

	Needs []Need
	// Scripts are what the other features add. At each stage they run after the needs' own.
	Scripts []Script
}

// MaxArgument is the most text that is given to a command as one argument. It leaves some room under Linux's limit.
const MaxArgument = 120 << 10

// Script is shell code that travels with a launch. The fields are those of [sshhop.Command], and each may be empty.
type Script struct {
	Library, SetupLibrary        []string
	Enter, Verify, Before, Setup string
}

// WithTerm returns the plan for another terminal than the user's. With "", TERM is left as that terminal sets it. The variables of unset are removed.
func (p Plan) WithTerm(term string, unset ...string) *Plan {
	p.Env.Set = p.Env.Set.Except(func(v env.Variable) bool { return v.Name == "TERM" })
	if term != "" {
		p.Env.Set = append(p.Env.Set, env.Variable{Name: "TERM", Value: term})
	}
	p.Env.Unset = slices.Concat(p.Env.Unset, unset)
	return &p
}

// Command is the plan as a hop runs it. No other code builds a launch's command.
func (p Plan) Command() sshhop.Command {
	var scripts []Script
	for _, need := range p.Needs {
		scripts = append(scripts, need.Script)
	}
	scripts = slices.Concat(scripts, p.Scripts)
	join := func(stage func(Script) string) (code string) {
		for _, script := range scripts {
			if part := stage(script); part != "" {
				code += part + "\n"
			}
		}
		return code
	}
	var library, setupLibrary []string
	for _, script := range scripts {
		library, setupLibrary = append(library, script.Library...), append(setupLibrary, script.SetupLibrary...)
	}
	return sshhop.Command{
		Argv: p.Argv, Dirs: p.Dirs, Env: p.Env.Set.Entries(), Unset: p.Env.Unset, TTY: p.TTY,
		Timeout: p.Timeout, MaxOutput: p.MaxOutput, FreshLogin: p.FreshLogin,
		Library: library, SetupLibrary: setupLibrary,
		Enter:  join(func(s Script) string { return s.Enter }),
		Verify: join(func(s Script) string { return s.Verify }),
		Before: join(func(s Script) string { return s.Before }),
		Setup:  join(func(s Script) string { return s.Setup }),
		// A missing agent is to be reported or installed before its session starts.
		LateLookup: !slices.ContainsFunc(p.Needs, func(need Need) bool { return need.Kind == Agent }),
	}
}

// Run runs the plan in no session. answer, which may be nil, is given what its scripts say with hop_answer.
// A session's holder uses those answers itself, so its plans have no such way.
func (p Plan) Run(ctx context.Context, hop *sshhop.Hop, streams sshhop.Streams, answer func(text string)) (int, error) {
	cmd := p.Command()
	cmd.Answer = answer
	return hop.Run(ctx, cmd, streams)
}
