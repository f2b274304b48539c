package launch

import (
	"context"

	"aid/launch/internal/config"
	"aid/launch/internal/doctor"
	"aid/launch/internal/interrupt"
)

// Finding is the outcome of one of Doctor's checks.
type Finding = doctor.Finding

// Doctor takes the steps of a launch one by one, up to the first that fails,
// and reports each. With no workspace it checks this machine. It starts no
// container. After a failed check the error has a code and no message.
func Doctor(ctx context.Context, c Caller, req Request, report func(Finding)) error {
	signals := interrupt.Catch()
	defer signals.Release()
	d := &doctor.Doctor{Report: report}
	return signals.Run(ctx, func(ctx context.Context) error {
		if err := examine(ctx, d, c, req); ctx.Err() == nil {
			return d.Conclude(c.machine(), err)
		}
		return nil
	})
}

func examine(ctx context.Context, d *doctor.Doctor, c Caller, req Request) error {
	if err := d.Config(c.machine()); err != nil {
		return err
	}
	if req.Workspace == "" {
		return d.Machine(ctx, c.machine(), c.machine().SSHConfig(req.Flags.SSHConfig))
	}
	req.Flags.NoShare = true // a kept connection would hide a login that no longer works
	return d.Workspace(ctx, func() (doctor.Launch, error) {
		t, err := resolve(c, req, purpose{})
		if err != nil {
			return doctor.Launch{}, err
		}
		agent, _ := config.DefaultAgent(c.machine(), t.ws.Info().Config.Agent)
		return doctor.Launch{Workspace: t.ws, Dirs: t.spec().Dirs(t.ws), Agents: t.resolver.Config.Agents, Agent: agent, Sessions: t.sessions}, nil
	})
}
