package launch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/env/envfile"
	"aid/launch/internal/fault"
	"aid/launch/internal/textfile"
	"aid/sshhop/environ"
)

var (
	// paneIdentity crosses the hop, so that hooks there know their pane.
	paneIdentity = []string{"HERDR_AGENT", "HERDR_WORKSPACE_ID", "HERDR_TAB_ID", "HERDR_PANE_ID"}
	// paneLocal never does: it leads to herdr's socket on this machine.
	paneLocal = []string{"HERDR_ENV", "HERDR_SOCKET_PATH", "HERDR_BIN_PATH"}
	// terminalNames describe the caller's terminal to a command with a pty.
	terminalNames = []string{"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"}
)

// variable is one variable of a launch, and the layer that it came from.
type variable struct {
	name, value string
	source      layer
}

// layer is where a variable came from. A file is never equal to another layer, whatever its name.
type layer struct{ name, file string }

var credentialsLayer = layer{name: "credentials"}

// variables is a list in which later beats earlier.
type variables []variable

func fromEntries(source string, entries []string) variables {
	var vars variables
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		vars = append(vars, variable{name, value, layer{name: source}})
	}
	return vars
}

func fromMap(source string, env map[string]string) variables {
	var vars variables
	for name, value := range env {
		vars = append(vars, variable{name, value, layer{name: source}})
	}
	return vars
}

// fromCaller copies those of names that the caller has.
func (c Caller) fromCaller(source string, names []string) variables {
	var vars variables
	for _, name := range names {
		if value, ok := c.lookupEnv(name); ok {
			vars = append(vars, variable{name, value, layer{name: source}})
		}
	}
	return vars
}

// settled keeps the winner for each name, in order of name.
func (vars variables) settled() variables {
	winners := make(map[string]variable, len(vars))
	for _, v := range vars {
		winners[v.name] = v
	}
	return slices.SortedFunc(maps.Values(winners), func(a, b variable) int { return cmp.Compare(a.name, b.name) })
}

// entries spells the variables as NAME=value.
func (vars variables) entries() []string {
	entries := make([]string, len(vars))
	for i, v := range vars {
		entries[i] = v.name + "=" + v.value
	}
	return entries
}

// askedVariables reads --env-file, --env and then words. absent are the bare
// names among them that the caller has no value for.
func (j *job) askedVariables(words []string) (vars variables, absent []string, err error) {
	for _, file := range j.Flags.EnvFile {
		text, err := textfile.Read(j.abs(j.Dir, file))
		if err != nil {
			return nil, nil, fault.New(fault.Usage, "cannot read %s: %w", file, err).
				WithHint("--env-file takes a file of NAME=value lines")
		}
		parsed, err := envfile.Parse(text)
		if err != nil {
			return nil, nil, fault.New(fault.Usage, "%s:%w", file, err).WithHint(`write NAME=value, NAME="value" or NAME='value'`)
		}
		for _, v := range parsed {
			if v.Escape != "" {
				j.UI.Warn(file + ": " + v.Name + " keeps " + v.Escape + " as two characters; write the character itself, or use single quotes if that is what you mean")
			}
			vars = append(vars, variable{v.Name, v.Value, layer{file: file}})
		}
	}
	for _, word := range slices.Concat(j.Flags.Env, words) {
		name, value, found := strings.Cut(word, "=")
		if !environ.IsName(name) {
			return nil, nil, badName(name, found)
		}
		if !found {
			value, found = j.lookupEnv(name)
		}
		if found {
			vars = append(vars, variable{name, value, layer{name: "command line"}})
		} else {
			absent = append(absent, name)
		}
	}
	return vars.settled(), absent, nil
}

// badName does not repeat a bare word, which may be a value that lost its name.
func badName(name string, hasValue bool) error {
	const hint = "write NAME=value; a name takes letters, digits and _, and does not start with a digit"
	if !hasValue {
		return fault.New(fault.Usage, "a word with no = is not a variable's name").WithHint(hint)
	}
	return fault.New(fault.Usage, "%q is not a variable's name", name).WithHint(hint)
}

// environment lays the launch's layers over one another. The hop puts the
// result over the workspace's login environment, and then removes unset.
func (j *job) environment(ctx context.Context, p plan) (env variables, unset []string, err error) {
	workspace, branch, err := j.savedVariables(ctx)
	if err != nil {
		return nil, nil, err
	}
	chosen := slices.Concat(fromMap("config", j.ws.Env), workspace, branch, p.asked).settled()
	copied := slices.DeleteFunc(j.copiedVariables(p.tty), func(v variable) bool { return j.barred(v.name) != "" })
	env = slices.Concat(copied, j.withoutBarred(chosen), j.fromCaller("pane", paneIdentity)).settled()
	j.warnOfNoCredentials(env)

	unset = agents.Markers()
	for _, name := range paneIdentity {
		if _, ok := j.lookupEnv(name); !ok {
			unset = append(unset, name)
		}
	}
	return env, unset, nil
}

// copiedVariables are those that come along unasked.
func (j *job) copiedVariables(tty bool) variables {
	var vars variables
	if tty {
		vars = j.fromCaller("terminal", terminalNames)
	}
	if j.hop != nil {
		vars = append(vars, fromEntries("ssh config", j.hop.ConfigEnv())...)
	}
	for _, entry := range j.Environ {
		if name, _, _ := strings.Cut(entry, "="); j.ws.Forwards(name) {
			vars = append(vars, j.fromCaller("forward_env", []string{name})...)
		}
	}
	if j.sendsCredentials() {
		// An empty one would hide a login that the workspace has.
		credentials := j.fromCaller(credentialsLayer.name, j.Agent.Credentials)
		vars = append(vars, slices.DeleteFunc(credentials, func(v variable) bool { return v.value == "" })...)
	}
	if j.Agent != nil {
		vars = append(vars, fromEntries("agent", j.Agent.Env)...)
	}
	return vars
}

// barred says why name cannot be set for a launch, or "" if it can.
func (j *job) barred(name string) string {
	switch {
	case slices.Contains(agents.Markers(), name):
		return "it would make an agent take itself for a nested run"
	case slices.Contains(paneIdentity, name):
		return "it always comes from the environment that dl is started in"
	case slices.Contains(paneLocal, name) && !j.ws.isLocal():
		return "it stays on this machine"
	case !environ.IsName(name):
		return "a shell cannot hold it"
	}
	return ""
}

// withoutBarred drops, with a warning, what was set on purpose but cannot be.
func (j *job) withoutBarred(vars variables) variables {
	return slices.DeleteFunc(vars, func(v variable) bool {
		why := j.barred(v.name)
		if value, ok := j.lookupEnv(v.name); why != "" && (!ok || value != v.value || !slices.Contains(paneIdentity, v.name)) {
			j.UI.Warn(v.name + " is left out: " + why)
		}
		return why != ""
	})
}

func (j *job) sendsCredentials() bool {
	return j.Agent != nil && j.Flags.Credentials != nil && *j.Flags.Credentials
}

func (j *job) warnOfNoCredentials(env variables) {
	if !j.sendsCredentials() || slices.ContainsFunc(env, func(v variable) bool { return slices.Contains(j.Agent.Credentials, v.name) }) {
		return
	}
	login := "log in inside the workspace"
	if len(j.Agent.Credentials) > 0 {
		login = "export " + strings.Join(j.Agent.Credentials, " or ") + ", or " + login
	}
	j.UI.Warn("no credentials to send for " + j.Agent.Name + "; " + cmp.Or(j.Agent.Login, login))
}
