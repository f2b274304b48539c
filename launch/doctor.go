package launch

import (
	"context"

	"aid/launch/internal/doctor"
	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
)

// Finding is the outcome of one of Doctor's checks.
type Finding struct {
	Verdict    Verdict
	Check      string
	Text, Hint string
}

// Verdict says how a check went.
type Verdict string

// The verdicts. Only VerdictFail stops a launch.
const (
	VerdictOK   Verdict = "ok"
	VerdictWarn Verdict = "warn"
	VerdictFail Verdict = "fail"
)

// Doctor takes the steps of a launch one by one, up to the first that fails,
// and reports each. With no workspace it checks this machine. It starts no
// container. After a failed check the error has a code and no message.
func Doctor(ctx context.Context, c Caller, req Request, report func(Finding)) error {
	signals := interrupt.Catch()
	defer signals.Release()
	d := &doctor.Doctor{
		Pass: func(check, text string) { report(Finding{VerdictOK, check, text, ""}) },
		Warn: func(check, text, hint string) { report(Finding{VerdictWarn, check, text, hint}) },
	}
	return signals.Run(ctx, func(ctx context.Context) error {
		failure := fault.From(examine(ctx, d, c, req))
		if ctx.Err() != nil {
			return nil
		}
		if failure == nil {
			d.Clipboard(c.machine())
			return nil
		}
		report(Finding{VerdictFail, d.Check, failure.Msg, failure.Hint})
		if failure.Code == fault.Usage {
			return &Error{Code: fault.Usage}
		}
		return &Error{Code: fault.Failed}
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
		agent, _ := c.defaultAgent(t.ws.Info().Config.Agent)
		return doctor.Launch{Workspace: t.ws, Dirs: t.spec().Dirs(t.ws), Agents: t.resolver.Config.Agents, Agent: agent, Sessions: t.sessions}, nil
	})
}
