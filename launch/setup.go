package launch

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/setup"
	"aid/launch/internal/setup/preferences"
	"aid/launch/internal/workspace"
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
	checkout := checkoutOf(t)
	prefs, err := preferences.Read(t.resolver.Machine, row, argv, checkout)
	if err != nil {
		return nil, nil, err
	}
	files, err := setup.Collect(ctx, t.resolver.Machine, row, t.resolver.Config.Agents, checkout.Dir)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range prefs.Files {
		files.Add(f.Name, f.Spare, f.Data)
	}
	return files, prefs, nil
}

// checkoutOf returns the folders here that a launch works on. It starts no git.
func checkoutOf(t target) preferences.Checkout {
	c := preferences.Checkout{Container: t.ws.Info().Folder}
	start, below := c.Container, t.spec().Dirs(t.ws)
	if t.flags.Here {
		start, below, c.IsCopy = t.caller.Dir, []string{t.flags.Cwd}, true
		c.Dir = localhost.CheckoutOf(start)
	} else if t.branch() != "" {
		c.Dir = c.Container
	}
	if start != "" && !slices.ContainsFunc(below, func(dir string) bool { return path.IsAbs(dir) || strings.HasPrefix(dir, "~") }) {
		c.Start = filepath.Join(start, filepath.Join(below...))
	}
	return c
}

// preferencesLaunch also warns of the rules that stay behind.
func preferencesLaunch(in entered, prefs *preferences.Set) *preferences.Launch {
	fault.WarnAll(in.caller.UI, prefs.Warnings)
	l := &preferences.Launch{Set: prefs, Hop: in.Hop, Label: in.label()}
	resolved := func(dir string) string { return `$(cd ` + shellword.Quote(dir) + ` 2>/dev/null && pwd -P || pwd -P)` }
	if in.at.CopyOf != nil {
		l.Dir = resolved(in.at.Top)
	} else if in.branch() != "" {
		l.Dir = `$(git rev-parse --show-toplevel 2>/dev/null || pwd -P)`
	}
	if container, ok := in.ws.(workspace.Container); ok {
		l.Container = resolved(cmp.Or(container.FolderInside(), "."))
	}
	return l
}

func setupSender(in entered, l line) setup.Sender {
	return setup.Sender{
		Set: l.setup, Machine: in.resolver.Machine, Hop: in.Hop, Account: in.scope(in.Hop).Account,
		Label: in.ws.Info().Label, Continues: l.request.Agent.Continue, UI: in.caller.UI,
	}
}
