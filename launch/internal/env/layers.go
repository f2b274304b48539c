package env

import (
	"slices"

	"aid/agents"
)

// Layers is every source of a launch's variables.
type Layers struct {
	Rules
	// TTY means that the command has a pty, and so needs the terminal's variables.
	TTY bool
	// SSHConfig and AgentRow are what those set, as NAME=value.
	SSHConfig, AgentRow []string
	// Forwards reports whether the config's forward_env covers a name.
	Forwards func(name string) bool
	// Credentials names the agent's credential variables, if they are to be sent.
	Credentials  []string
	Config       map[string]string
	Saved, Asked Variables
}

// Environment is what a launch changes in the workspace's login environment.
type Environment struct {
	Set Variables
	// Unset names the variables that are removed after that.
	Unset []string
}

// Merge lays the layers over one another. It warns of each variable that was set
// on purpose and had to be left out.
func (l Layers) Merge() (_ Environment, warnings []string) {
	chosen, warnings := l.Allowed(slices.Concat(Config.fromMap(l.Config), l.Saved, l.Asked).winners())
	copied, _ := l.Allowed(l.copied())
	pane := Pane.fromCaller(l.Caller, paneIdentity)
	absent := slices.DeleteFunc(slices.Clone(paneIdentity), func(name string) bool { return slices.Contains(pane.Names(), name) })
	return Environment{
		Set:   slices.Concat(copied, chosen, pane).winners(),
		Unset: slices.Concat(agents.Markers(), absent),
	}, warnings
}

// copied returns the variables that come along without being asked for.
func (l Layers) copied() Variables {
	var terminal Variables
	if l.TTY {
		terminal = OfTerminal(l.Caller)
	}
	forwarded := ForwardEnv.fromEntries(l.Caller).Except(func(v Variable) bool { return !l.Forwards(v.Name) })
	// An empty credential would hide a login that the workspace has.
	credentials := Credentials.fromCaller(l.Caller, l.Credentials).Except(func(v Variable) bool { return v.Value == "" })
	return slices.Concat(terminal, SSHConfig.fromEntries(l.SSHConfig), forwarded, credentials, AgentRow.fromEntries(l.AgentRow))
}

// OfTerminal returns the caller's variables that describe its terminal.
func OfTerminal(caller []string) Variables {
	return Terminal.fromCaller(caller, []string{"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"})
}
