package launch

import (
	"cmp"

	"aid/agents"
)

// AgentDefaults is what the environment and the config say to aid about a workspace.
type AgentDefaults struct {
	// Agent starts unless the line names one. AgentSource is the variable or the
	// config that chose it, and is empty for the built-in default.
	Agent, AgentSource                string
	Yolo, Persist, Credentials, Setup bool
	// Table has the user's own rows in it.
	Table agents.Table
}

// Defaults reads the config for workspace, which may be empty.
func Defaults(c Caller, workspace string) (AgentDefaults, error) {
	cfg, err := loadConfig(c)
	if err != nil {
		return AgentDefaults{}, err
	}
	ws, off := cfg.Workspace(workspace), new(bool)
	agent, source := c.defaultAgent(ws.Agent)
	return AgentDefaults{
		Agent:       agent,
		AgentSource: source,
		Yolo:        *cmp.Or(ws.Yolo, off),
		Persist:     *cmp.Or(ws.Persist, off),
		Credentials: *cmp.Or(ws.Credentials, off),
		Setup:       *cmp.Or(ws.Setup, off),
		Table:       cfg.Agents,
	}, nil
}

func (c Caller) defaultAgent(configured string) (name, source string) {
	for _, variable := range []string{"AID_AGENT", "DEVLAUNCH_AID_AGENT"} {
		if name := c.machine().Getenv(variable); name != "" {
			return name, variable
		}
	}
	if configured != "" {
		return configured, "the config"
	}
	return agents.Default, ""
}
