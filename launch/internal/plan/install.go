package plan

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/sshhop"
)

// installTimeout bounds an agent's installer.
const installTimeout = 10 * time.Minute

// Installer installs the agent of a plan whose command was not found.
type Installer struct {
	// Agent names its row of the agent table.
	Agent string
	// Line is the shell line that installs it, or "" if none is known.
	Line string
	// Allowed means that the user has asked for it to be run.
	Allowed bool
	// Label names the workspace.
	Label string
	// Private names the plan's variables that the installer may not have.
	Private []string

	Note    func(string)
	Output  io.Writer
	Signals <-chan os.Signal
}

// Retry installs the agent and calls run again, or else says how to install it.
// notFound is the plan's failure. It returns the status of run, or of an installer that a signal has ended.
func (i Installer) Retry(ctx context.Context, hop *sshhop.Hop, p Plan, notFound error, run func(Plan) (int, error)) (int, error) {
	program := p.Argv[0]
	missing := fault.New(fault.NotFound, "%s is not installed in %s", program, i.Label)
	known, ok := errors.AsType[*sshhop.MissingError](notFound)
	switch {
	case ok && known.InShell:
		return 0, fault.New(fault.NotFound, "%w", known).WithHint(fault.AliasHint(i.Agent, known.Alias))
	case ok && known.Trouble != "" && (i.Line == "" || !i.Allowed):
		return 0, notFound // it may well be installed
	case i.Line == "":
		return 0, missing.WithHint("install it there, on the PATH of your shell")
	case !i.Allowed:
		return 0, missing.WithHint("add --install, or run this there: " + i.Line)
	}

	i.Note("installing " + program + ": " + i.Line)
	status, err := hop.Run(ctx, sshhop.Command{
		Argv: []string{"sh", "-c", i.Line},
		// An installer may need the launch's proxy settings, but not its credentials.
		Env:   p.Env.Set.Except(func(v env.Variable) bool { return slices.Contains(i.Private, v.Name) }).Entries(),
		Unset: i.Private, Setup: p.Prepare, Signals: i.Signals, Timeout: installTimeout,
	}, sshhop.Streams{Stdout: i.Output, Stderr: i.Output})
	switch {
	case err != nil || status > 128:
		return status, err
	case status != 0:
		return 0, fault.New(fault.NotFound, "the installer of %s failed with status %d", program, status).
			WithHint("its output is above; mend that, and try again")
	}

	p.FreshLogin = true
	if status, err = run(p); fault.StageOf(err) == sshhop.StageNotFound {
		err = fault.New(fault.NotFound, "%s is still not found in %s after its installer ran", program, i.Label).
			WithHint("see the installer's output above; its folder, often ~/.local/bin, must be on your shell's PATH there")
	}
	return status, err
}
