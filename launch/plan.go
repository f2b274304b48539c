package launch

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aid/launch/internal/env"
	"aid/sshhop"
)

// plan is what runs on the hop, where, and with which environment.
type plan struct {
	line
	dirs []string
	env  env.Environment
	// freshLogin is set after an install, which may have changed the PATH.
	freshLogin bool
}

// makePlan completes a line with what the workspace adds to it.
func makePlan(ctx context.Context, in entered, l line) (plan, error) {
	saved, err := in.saved(in.Hop).Read(ctx)
	if err != nil {
		return plan{}, err
	}
	settings, agent := in.ws.Info().Config, cmp.Or(l.request.Agent, &Agent{})
	layers := env.Layers{
		Rules: in.rules(), TTY: l.tty, SSHConfig: in.Hop.ConfigEnv(), Forwards: settings.Forwards,
		AgentRow: agent.Env, Config: settings.Env, Saved: saved, Asked: l.asked,
	}
	sendsCredentials := valueOf(in.flags.Credentials)
	if sendsCredentials {
		layers.Credentials = agent.Credentials
	}
	environment, warnings := layers.Merge()
	in.caller.warnAll(warnings)
	if sendsCredentials && !slices.ContainsFunc(environment.Set.Names(), func(name string) bool { return slices.Contains(agent.Credentials, name) }) {
		in.caller.UI.Warn("no credentials to send for " + agent.Name + "; " + loginHint(agent))
	}

	p := plan{line: l, dirs: in.checkout.Dirs, env: environment}
	if p.dirs == nil {
		p.dirs = in.startDirs()
	}
	return p, env.CheckSize(p.argv, p.env.Set)
}

func loginHint(agent *Agent) string {
	hint := "log in inside the workspace"
	if len(agent.Credentials) > 0 {
		hint = "export " + strings.Join(agent.Credentials, " or ") + ", or " + hint
	}
	return cmp.Or(agent.Login, hint)
}

// command is the plan, on the caller's streams.
func (p plan) command(c Caller) sshhop.Command {
	return sshhop.Command{
		Argv:       p.argv,
		Dirs:       p.dirs,
		Env:        p.env.Set.Entries(),
		Unset:      p.env.Unset,
		TTY:        p.tty,
		Stdin:      c.Stdin,
		Stdout:     c.Stdout,
		Stderr:     c.Stderr,
		Timeout:    p.request.Flags.Timeout,
		MaxOutput:  int64(p.request.Flags.MaxOutput),
		FreshLogin: p.freshLogin,
	}
}
