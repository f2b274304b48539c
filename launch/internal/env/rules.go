package env

import (
	"slices"
	"strings"

	"aid/agents"
	"aid/sshhop/environ"
)

var (
	// paneIdentity crosses the hop, so that hooks there know their pane.
	paneIdentity = []string{"HERDR_AGENT", "HERDR_WORKSPACE_ID", "HERDR_TAB_ID", "HERDR_PANE_ID"}
	// paneLocal never does: it leads to herdr's socket on this machine.
	paneLocal = []string{"HERDR_ENV", "HERDR_SOCKET_PATH", "HERDR_BIN_PATH"}
)

// Rules say which variables a launch cannot be given.
type Rules struct {
	// Caller is the environment that dl was started in.
	Caller []string
	// Local means that the command runs on this machine.
	Local bool
}

// Allowed returns those of vars that can be set, and a warning for each of the others.
func (r Rules) Allowed(vars Variables) (allowed Variables, warnings []string) {
	for _, v := range vars {
		switch why := r.barred(v.Name); {
		case why == "":
			allowed = append(allowed, v)
		case !r.repeatsPane(v):
			warnings = append(warnings, v.Name+" is left out: "+why)
		}
	}
	return allowed, warnings
}

// barred says why name cannot be set, or "" if it can.
func (r Rules) barred(name string) string {
	switch {
	case slices.Contains(agents.Markers(), name):
		return "it would make an agent take itself for a nested run"
	case slices.Contains(paneIdentity, name):
		return "it always comes from the environment that dl is started in"
	case slices.Contains(paneLocal, name) && !r.Local:
		return "it stays on this machine"
	case !environ.IsName(name):
		return "a shell cannot hold it"
	}
	return ""
}

// repeatsPane reports whether v is one of the pane's variables, with the value that it gets anyway.
func (r Rules) repeatsPane(v Variable) bool {
	value, ok := environ.Lookup(r.Caller, v.Name)
	return ok && value == v.Value && slices.Contains(paneIdentity, v.Name)
}

// OfOneLaunch names the variables that tie a process to one agent or one pane.
// Nothing that holds a session may inherit them.
func OfOneLaunch() []string { return slices.Concat(agents.Markers(), paneIdentity) }

// Private names the variables that no helper, such as a proxy or an installer,
// may inherit, since it may outlive this launch or serve another.
func Private(caller []string, table agents.Table) []string {
	names := slices.Concat(OfOneLaunch(), paneLocal)
	for _, agent := range table {
		names = append(names, agent.Credentials...)
	}
	for _, entry := range caller {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HERDR_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
