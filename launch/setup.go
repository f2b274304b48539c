package launch

import (
	"context"
	"path"
	"path/filepath"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/setup"
	"aid/launch/internal/setup/preferences"
	"aid/sshhop/shellword"
)

// DescribeSetup lists what a request's --setup would send and leave out, a line
// for each file. It connects to nothing.
func DescribeSetup(ctx context.Context, c Caller, req Request) ([]string, error) {
	if !valueOf(req.Flags.Setup) || req.Agent == nil {
		return nil, nil
	}
	t, err := resolve(c, req, purpose{})
	if err != nil {
		return nil, asError(err)
	}
	files, prefs, err := collectSetup(ctx, t, req.Agent, req.Argv)
	return describeSetup(files, prefs), asError(err)
}

func describeSetup(files *setup.Set, prefs *preferences.Set) []string {
	if files == nil {
		return nil
	}
	return append(files.Describe(), prefs.Describe()...)
}

// agentRow is the table's row for the agent that aid chose.
func (t target) agentRow(agent *Agent) agents.Agent {
	row, _ := t.resolver.Config.Agents.Find(agent.Name)
	return row
}

// collectSetup reads the files and the preferences that --setup is to send for argv. Both are nil if there is no sending to do.
func collectSetup(ctx context.Context, t target, agent *Agent, argv []string) (*setup.Set, *preferences.Set, error) {
	if !valueOf(t.flags.Setup) || t.ws.Info().Local {
		return nil, nil, nil
	}
	row := t.agentRow(agent)
	if !row.HasSetup() {
		t.caller.UI.Warn("--setup sends nothing for " + agent.Name + "; name its files in the config, under [agents." + agent.Name + ".setup]")
		return nil, nil, nil
	}
	prefs, err := preferences.Read(t.resolver.Machine, row, argv, checkoutOf(t))
	if err != nil {
		return nil, nil, err
	}
	files, err := setup.Collect(ctx, t.resolver.Machine, row, t.resolver.Config.Agents)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range prefs.Files {
		files.Add(f.Name, f.Data)
	}
	return files, prefs, nil
}

// checkoutOf returns the folder here that a launch works on. It starts no git.
func checkoutOf(t target) preferences.Checkout {
	for dir := t.caller.Dir; t.flags.Here && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if localhost.Exists(filepath.Join(dir, ".git")) {
			return preferences.Checkout{Dir: dir, IsCopy: true}
		}
	}
	return preferences.Checkout{Dir: t.ws.Info().Folder}
}

// preferencesLaunch also warns of the rules that stay behind.
func preferencesLaunch(in entered, prefs *preferences.Set) *preferences.Launch {
	fault.WarnAll(in.caller.UI, prefs.Warnings)
	l := &preferences.Launch{Set: prefs, Hop: in.Hop, Label: in.label()}
	if in.at.CopyOf != nil {
		l.There = `$(cd ` + shellword.Quote(in.at.Top) + ` && pwd -P)`
	} else if in.ws.Info().Folder != "" {
		// The way to the agent's directory starts in that folder, or in a worktree of it.
		below := path.Join(in.at.Dirs...)
		if in.branch() != "" {
			below = path.Clean(in.flags.Cwd)
		}
		l.There = `${PWD%` + shellword.Quote("/"+below) + `}`
	}
	return l
}

func setupSender(in entered, l line) setup.Sender {
	return setup.Sender{
		Set: l.setup, Machine: in.resolver.Machine, Hop: in.Hop, Account: in.scope(in.Hop).Account,
		Label: in.ws.Info().Label, Continues: l.request.Agent.Continue, UI: in.caller.UI,
	}
}
