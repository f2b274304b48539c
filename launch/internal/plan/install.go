package plan

import (
	"context"
	"errors"
	"io"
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
	Hop *sshhop.Hop
	// Agent names its row of the agent table.
	Agent string
	// Line is the shell line that installs it, or "" if none is known.
	Line string
	// Setup is shell code that must run before the agent first does, as that line may make it.
	Setup string
	// Allowed means that the user has asked for it to be run.
	Allowed bool
	// Label names the workspace.
	Label string
	// Private names the plan's variables that the installer may not have.
	Private []string

	// Step reports that the agent is being installed, until done is called.
	Step   func(msg string) (done func())
	Note   func(string)
	Output io.Writer

	ran bool
}

// Need is that the agent be installed. The check is the launch's own search for the command.
func (i *Installer) Need() Need { return Need{Kind: Agent, Mend: i.install, ForwardsSignals: true} }

// HasRun reports whether the installer has, so that the login environment may have changed. i may be nil.
func (i *Installer) HasRun() bool { return i != nil && i.ran }

// install runs the installer, or else says how to install the agent.
func (i *Installer) install(ctx context.Context, r Refusal) error {
	program := r.Plan.Argv[0]
	missing := fault.New(fault.NotFound, "%s is not installed in %s", program, i.Label)
	known, ok := errors.AsType[*sshhop.MissingError](r.Cause)
	switch {
	case i.ran:
		return fault.New(fault.NotFound, "%s is still not found in %s after its installer ran", program, i.Label).
			WithHint("see the installer's output above; its folder, often ~/.local/bin, must be on your shell's PATH there")
	case ok && known.InShell:
		return fault.New(fault.NotFound, "%w", known).WithHint(fault.AliasHint(i.Agent, known.Alias))
	case ok && known.Trouble != "" && (i.Line == "" || !i.Allowed):
		return r.Cause // it may well be installed
	case i.Line == "":
		return missing.WithHint("install it there, on the PATH of your shell")
	case !i.Allowed:
		return missing.WithHint("add --install, or run this there: " + i.Line)
	}

	defer i.Step("installing " + i.Agent)()
	i.Note("installing " + program + ": " + i.Line)
	i.ran = true
	// An installer may need the launch's proxy settings, but not its credentials.
	public := r.Plan.Env.Set.Except(func(v env.Variable) bool { return slices.Contains(i.Private, v.Name) })
	installer := Plan{
		Argv: []string{"sh", "-c", i.Line}, Env: env.Environment{Set: public, Unset: i.Private},
		Timeout: installTimeout, Scripts: []Script{{Setup: i.Setup}},
	}
	switch status, err := i.Hop.Run(ctx, installer.Command(), sshhop.Streams{Stdout: i.Output, Stderr: i.Output, Signals: r.Signals}); {
	case err != nil || status == 0:
		return err
	case status > 128:
		return &fault.Error{Code: status}
	default:
		return fault.New(fault.NotFound, "the installer of %s failed with status %d", program, status).
			WithHint("its output is above; mend that, and try again")
	}
}
