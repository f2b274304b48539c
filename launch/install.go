package launch

import (
	"context"
	"slices"

	"aid/launch/internal/fault"
	"aid/sshhop"
)

// executeMissing follows a plan whose agent was not found: it installs the
// agent and runs the plan again, or says how to.
func (j *job) executeMissing(ctx context.Context, p plan, signals signals) (int, error) {
	program, installer := p.argv[0], j.Agent.Installer
	missing := func(hint string) error {
		return fault.New(fault.NotFound, "%s is not installed in %s", program, j.label()).WithHint(hint)
	}
	switch {
	case installer == "":
		return 0, missing("install it there, on the PATH of your shell")
	case !j.Agent.Install:
		return 0, missing("add --install, or run this there: " + installer)
	}

	j.UI.Note("installing " + program + ": " + installer)
	// An installer may need the launch's proxy settings, but not its credentials.
	private := j.private()
	env := slices.DeleteFunc(slices.Clone(p.env), func(v variable) bool { return slices.Contains(private, v.name) })
	status, err := j.hop.Run(ctx, sshhop.Command{
		Argv:    []string{"sh", "-c", installer},
		Env:     env.entries(),
		Unset:   private,
		Stdout:  j.Stderr,
		Stderr:  j.Stderr,
		Signals: signals,
		Timeout: helperTimeout,
	})
	switch {
	case err != nil || status > 128:
		return status, err
	case status != 0:
		return 0, fault.New(fault.NotFound, "the installer of %s failed with status %d", program, status).
			WithHint("its output is above; mend that, and try again")
	}

	p.freshLogin = true
	status, err = j.execute(ctx, p, signals)
	if fault.StageOf(err) == sshhop.StageNotFound {
		err = fault.New(fault.NotFound, "%s is still not found in %s after its installer ran", program, j.label()).
			WithHint("see the installer's output above; its folder, often ~/.local/bin, must be on your shell's PATH there")
	}
	return status, err
}
