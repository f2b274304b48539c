package launch

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/env"
	"aid/launch/internal/plan"
	"aid/launch/internal/setup"
	"aid/launch/internal/workspace"
	"aid/sshhop/terminal"
)

// makePlan completes a line with what the workspace adds to it.
func makePlan(ctx context.Context, in entered, l line) (plan.Plan, error) {
	saved, err := in.saved(in.Hop).Read(ctx)
	if err != nil {
		return plan.Plan{}, err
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
	isCredential := func(v env.Variable) bool { return slices.Contains(agent.Credentials, v.Name) }
	loggedIn := sendsCredentials && slices.ContainsFunc(environment.Set, isCredential)
	if sendsCredentials && !loggedIn {
		in.caller.UI.Warn("no credentials to send for " + agent.Name + "; " + loginHint(agent))
	}

	p := plan.Plan{
		Argv: l.argv, Dirs: in.checkout.Dirs,
		Enter: in.checkout.Enter, Library: in.checkout.Library,
		Env: environment, TTY: l.tty, Timeout: in.flags.Timeout, MaxOutput: int64(in.flags.MaxOutput),
	}
	if p.Dirs == nil && !in.flags.Here {
		p.Dirs = in.startDirs()
	}
	// Without a credential, the user needs the first-run questions to log in.
	if loggedIn {
		p.Prepare = setup.SkipFirstRun(in.agentRow(agent).FirstRun)
	}
	if in.flags.Here && agent.Continue && !in.flags.DryRun && in.arrival.Behind == nil {
		if p.Argv, err = sendConversation(ctx, in, agent, p); err != nil {
			return plan.Plan{}, err
		}
	}
	return p, env.CheckSize(p.Argv, p.Env.Set)
}

func loginHint(agent *Agent) string {
	hint := "log in inside the workspace"
	if len(agent.Credentials) > 0 {
		hint = "export " + strings.Join(agent.Credentials, " or ") + ", or " + hint
	}
	return cmp.Or(agent.Login, hint)
}

// dryRun prints the plan for a line. It makes nothing and connects to nothing.
func dryRun(ctx context.Context, t target, l line) error {
	hop, err := t.ws.Open(ctx)
	if err != nil {
		return err
	}
	defer hop.Close()
	p, err := makePlan(ctx, entered{target: t, Entry: workspace.Entry{Hop: hop}}, l)
	if err != nil {
		return err
	}
	setting := plan.Setting{
		Workspace: t.label(), Route: cmp.Or(t.ws.Info().Origin, hop.Route()), Branch: t.branch(),
		LocalForwards: t.flags.LocalForward, RemoteForwards: t.flags.RemoteForward, Desktop: desktopFeatures(t, l.request.Agent).String(),
	}
	if t.flags.Here {
		if setting.Copy, err = describeHere(ctx, t); err != nil {
			return err
		}
	}
	if l.setup != nil {
		setting.Setup = l.setup.Describe()
	}
	if t.flags.persistent() {
		setting.Session = cmp.Or(valueOf(t.flags.Name), "persistent")
	}
	_, err = io.WriteString(terminal.Writer(t.caller.Stdout), p.Describe(setting))
	return err
}
