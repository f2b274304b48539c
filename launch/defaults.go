package launch

import (
	"cmp"

	"aid/agents"
)

// AgentDefaults is what the config says to aid about a workspace.
type AgentDefaults struct {
	// Agent is empty if no config names one.
	Agent                      string
	Yolo, Persist, Credentials bool
	// Table has the user's own rows in it.
	Table agents.Table
}

// Defaults reads the config for workspace, which may be empty.
func Defaults(c Caller, workspace string) (AgentDefaults, error) {
	cfg, err := c.loadConfig()
	if err != nil {
		return AgentDefaults{}, err
	}
	ws, off := cfg.Workspace(workspace), new(bool)
	return AgentDefaults{
		Agent:       ws.Agent,
		Yolo:        *cmp.Or(ws.Yolo, off),
		Persist:     *cmp.Or(ws.Persist, off),
		Credentials: *cmp.Or(ws.Credentials, off),
		Table:       cfg.Agents,
	}, nil
}
