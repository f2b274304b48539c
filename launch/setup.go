package launch

import (
	"context"

	"aid/agents"
	"aid/launch/internal/setup"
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
	files, err := collectSetup(ctx, t, req.Agent)
	if files == nil {
		return nil, asError(err)
	}
	return files.Describe(), nil
}

// agentRow is the table's row for the agent that aid chose.
func (t target) agentRow(agent *Agent) agents.Agent {
	row, _ := t.resolver.Config.Agents.Find(agent.Name)
	return row
}

// collectSetup reads the files that --setup is to send. It returns nil if there is no sending to do.
func collectSetup(ctx context.Context, t target, agent *Agent) (*setup.Set, error) {
	if !valueOf(t.flags.Setup) || t.ws.Info().Local {
		return nil, nil
	}
	row := t.agentRow(agent)
	if row.Setup.Empty() {
		t.caller.UI.Warn("--setup sends nothing for " + agent.Name + "; name its files in the config, under [agents." + agent.Name + ".setup]")
		return nil, nil
	}
	return setup.Collect(ctx, t.resolver.Machine, row, t.resolver.Config.Agents)
}

func setupSender(in entered, l line) setup.Sender {
	return setup.Sender{
		Set: l.setup, Machine: in.resolver.Machine, Hop: in.Hop, Account: in.scope(in.Hop).Account,
		Label: in.ws.Info().Label, Continues: l.request.Agent.Continue, UI: in.caller.UI,
	}
}
