package launch

import (
	"context"
	"slices"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// install runs the installer of a plan's agent, which was not found, or says how
// to. The status is not 0 only if a signal ended the installer.
func install(ctx context.Context, in entered, p plan, signals interrupt.Signals) (status int, err error) {
	program, agent := p.argv[0], p.request.Agent
	missing := fault.New(fault.NotFound, "%s is not installed in %s", program, in.label())
	switch {
	case agent.Installer == "":
		return 0, missing.WithHint("install it there, on the PATH of your shell")
	case !agent.Install:
		return 0, missing.WithHint("add --install, or run this there: " + agent.Installer)
	}

	in.caller.UI.Note("installing " + program + ": " + agent.Installer)
	// An installer may need the launch's proxy settings, but not its credentials.
	private := in.resolver.Hop.Private
	status, err = in.Hop.Run(ctx, sshhop.Command{
		Argv:    []string{"sh", "-c", agent.Installer},
		Env:     p.env.Set.Except(func(v env.Variable) bool { return slices.Contains(private, v.Name) }).Entries(),
		Unset:   private,
		Stdout:  in.caller.Stderr,
		Stderr:  in.caller.Stderr,
		Signals: signals,
		Timeout: workspace.HelperTimeout,
	})
	if err == nil && 0 < status && status <= 128 {
		return 0, fault.New(fault.NotFound, "the installer of %s failed with status %d", program, status).
			WithHint("its output is above; mend that, and try again")
	}
	return status, err
}
