package launch

import (
	"cmp"
	"context"
	"io"
	"slices"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/oncreate"
	"aid/launch/internal/place"
	"aid/launch/internal/plan"
	"aid/launch/internal/setup"
	"aid/launch/internal/setup/preferences"
	"aid/launch/internal/trust"
	"aid/launch/internal/workspace"
	"aid/sshhop/terminal"
)

// planner holds all that a launch's plan is made from.
type planner struct {
	entered
	line line
	env  env.Environment
	// firstRun spares the agent its first questions.
	firstRun plan.Script
	// These are nil if the launch has no such need.
	onCreate  *oncreate.Hook
	prefs     *preferences.Launch
	trust     *trust.Grant
	files     *setup.Files
	installer *plan.Installer
}

// plan makes the plan as things stand, and adds needs and scripts to it. It does no I/O.
func (p planner) plan(needs []plan.Need, scripts ...plan.Script) plan.Plan {
	needs = slices.Concat(p.at.Needs, needs)
	if p.onCreate != nil {
		needs = append(needs, p.onCreate.Need(oncreate.Place{Top: p.at.Top, Made: p.at.Made, Presumed: len(p.at.Needs) > 0}))
	}
	// This comes before the other needs that add arguments, since it goes by their positions.
	if p.prefs != nil {
		needs = append(needs, p.prefs.Need(p.line.argv))
	}
	if p.trust != nil {
		needs = append(needs, p.trust.Need(p.line.argv))
	}
	if p.files != nil {
		needs = append(needs, p.files.Need(p.line.argv))
	}
	if p.installer != nil {
		needs = append(needs, p.installer.Need())
	}
	return plan.Plan{
		Argv: p.line.argv, Dirs: p.at.Dirs, Env: p.env, TTY: p.line.tty,
		Timeout: p.flags.Timeout, MaxOutput: int64(p.flags.MaxOutput), FreshLogin: p.installer.HasRun(),
		Needs: needs, Scripts: append([]plan.Script{p.firstRun, p.prefs.Report()}, scripts...),
	}
}

// newPlanner reads what the plan needs, and sends the conversation that the line is to continue.
func newPlanner(ctx context.Context, in entered, l line) (p planner, err error) {
	p = planner{entered: in, line: l, onCreate: onCreateHook(in, l.request.Agent)}
	if p.env, err = mergeEnv(ctx, in, l); err != nil || l.request.Agent == nil {
		return p, err
	}
	agent := l.request.Agent
	// Without a credential, the user needs the first-run questions to log in.
	if sendsLogin(in.target, agent, p.env) {
		p.firstRun.Setup = setup.SkipFirstRun(in.agentRow(agent).FirstRun)
	}
	p.installer = &plan.Installer{
		Hop: in.Hop, Agent: agent.Name, Line: agent.Installer, Setup: p.firstRun.Setup, Allowed: agent.Install, Label: in.label(),
		Private: in.resolver.Hop.Private, Step: in.pane.Step, Note: in.caller.UI.Note, Output: in.caller.Stderr,
	}
	p.trust = trustGrant(p)
	if l.setup != nil {
		p.files, p.prefs = setupSender(in, l).Begin(), preferencesLaunch(in, l.preferences)
	}
	if agent.Continue && in.at.CopyOf != nil && in.at.OutOfDate == nil && !in.flags.NoPush {
		p.line.argv, err = sendConversation(ctx, p)
	}
	return p, err
}

// mergeEnv lays the line's variables over those that are saved and configured.
func mergeEnv(ctx context.Context, in entered, l line) (env.Environment, error) {
	layers, err := in.layers(ctx, in.Hop, l.asked)
	if err != nil {
		return env.Environment{}, err
	}
	agent := cmp.Or(l.request.Agent, &Agent{})
	layers.TTY, layers.AgentRow = l.tty, agent.Env
	if valueOf(in.flags.Credentials) {
		layers.Credentials = agent.Credentials
	}
	merged, warnings := layers.Merge()
	fault.WarnAll(in.caller.UI, warnings)
	if valueOf(in.flags.Credentials) && !sendsLogin(in.target, agent, merged) {
		in.caller.UI.Warn("no credentials to send for " + agent.Name + "; " + agent.LoginHint())
	}
	return merged, env.CheckSize(l.argv, merged.Set)
}

// sendsLogin reports whether --credentials has found any of the agent's.
func sendsLogin(t target, agent *Agent, merged env.Environment) bool {
	return valueOf(t.flags.Credentials) && slices.ContainsFunc(merged.Set, func(v env.Variable) bool { return slices.Contains(agent.Credentials, v.Name) })
}

// dryRun prints the plan for a line. It makes nothing and connects to nothing.
func dryRun(ctx context.Context, t target, l line) error {
	hop, err := t.ws.Open(ctx)
	if err != nil {
		return err
	}
	defer hop.Close()
	p := planner{entered: entered{target: t, Entry: workspace.Entry{Hop: hop}, at: &place.Entry{}}, line: l}
	if p.env, err = mergeEnv(ctx, p.entered, l); err != nil {
		return err
	}
	setting := plan.Setting{
		Workspace: t.label(), Route: cmp.Or(t.ws.Info().Origin, hop.Route()),
		LocalForwards: t.flags.LocalForward, RemoteForwards: t.flags.RemoteForward, Desktop: desktopFeatures(t, l.request.Agent).String(),
		Notify: t.notify().Source(),
	}
	if p.place, err = t.spec().Find(ctx); err == nil {
		p.at.Dirs, setting.Place, err = p.place.Describe(ctx, t.ws)
	}
	if err != nil {
		return err
	}
	setting.Place = append(setting.Place, readyRows(t)...)
	setting.Setup = describeSetup(l.setup, l.preferences)
	if t.flags.Persistent() {
		setting.Session = cmp.Or(valueOf(t.flags.Name), "persistent")
	}
	_, err = io.WriteString(terminal.Writer(t.caller.Stdout), p.plan(nil).Describe(setting))
	return err
}
