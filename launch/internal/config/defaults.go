package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"aid/agents"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
)

// AgentDefaults is what the environment and the config say to aid about a workspace.
type AgentDefaults struct {
	// Agent starts unless the line names one. AgentSource is the variable or the
	// config that chose it, and is empty for the built-in default.
	Agent, AgentSource                string
	Yolo, Persist, Credentials, Setup bool
	// Here means that the config asks for --here, and that the caller is in a checkout.
	Here bool
	// Models has the configured model of each agent that has one.
	Models map[string]string
	// Table has the user's own rows in it.
	Table agents.Table
}

// AgentDefaults returns those for workspace, which may be empty.
func (c *Config) AgentDefaults(machine localhost.Machine, workspace string) AgentDefaults {
	ws, off := c.Workspace(workspace), new(bool)
	agent, source := DefaultAgent(machine, ws.Agent)
	usual, _ := DefaultAgent(machine, "")
	models := map[string]string{}
	for _, model := range slices.Backward(ws.Models) {
		models[cmp.Or(model.Agent, usual)] = model.Name
	}
	return AgentDefaults{
		Here:        *cmp.Or(ws.Here, off) && inCheckout(machine),
		Models:      models,
		Agent:       agent,
		AgentSource: source,
		Yolo:        *cmp.Or(ws.Yolo, off),
		Persist:     *cmp.Or(ws.Persist, off),
		Credentials: *cmp.Or(ws.Credentials, off),
		Setup:       *cmp.Or(ws.Setup, off),
		Table:       c.Agents,
	}
}

// inCheckout reports whether a git checkout is around the caller's directory. It starts no process.
// A home directory that is kept in git does not count.
func inCheckout(machine localhost.Machine) bool {
	home, _ := filename.Real(machine.Getenv("HOME"))
	dir, err := filename.Real(machine.Dir)
	for ; err == nil && dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}

// DefaultAgent returns the agent for a line that names none, and what chose it. configured is the config's choice, if any.
func DefaultAgent(machine localhost.Machine, configured string) (name, source string) {
	for _, variable := range []string{"AID_AGENT", "DEVLAUNCH_AID_AGENT"} {
		if name := machine.Getenv(variable); name != "" {
			return name, variable
		}
	}
	if configured != "" {
		return configured, "the config"
	}
	return agents.Default, ""
}
