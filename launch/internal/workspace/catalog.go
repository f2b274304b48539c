package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/config"
	"aid/launch/internal/devpod"
	"aid/launch/internal/localhost"
	"aid/launch/internal/machines"
	"aid/launch/internal/recent"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/spelling"
	"aid/launch/internal/suggest"
	"aid/sshhop"
)

// maxRecent is how many hosts that no source names are listed.
const maxRecent = 20

// Catalog knows the workspaces that have a name on this machine.
type Catalog struct {
	Machine localhost.Machine
	// SSHConfig is the ssh config in force, or "" for ssh's own.
	SSHConfig string
}

// Listed is one workspace in the catalog.
type Listed struct {
	// Name is a spelling that leads to this workspace and no other.
	Name string `json:"name"`
	// Kind is local, config, devpod, devsy, ssh, herdr, or recent for one known only from its use.
	Kind string `json:"kind"`
	// Repo is set if Target is a clone that dl made, and says of what: owner/repo@branch, for example.
	Repo     string    `json:"repo,omitempty"`
	Target   string    `json:"target,omitempty"`
	LastUsed time.Time `json:"last_used,omitzero"`
}

func (c Catalog) recent() recent.Log { return recent.Log(c.Machine.StatePath("recent.v1")) }

// MarkUsed records that ws is being used now.
func (c Catalog) MarkUsed(ws Workspace) { c.recent().Touch(ws.Info().recent) }

// candidate is a workspace under its plain name, and the spelling that it
// needs if something else, or a verb, has that name too.
type candidate struct {
	Listed
	exact string
}

// List returns the workspaces, most recently used first. It only reads files, and
// calls warn for each source that cannot be read.
func (c Catalog) List(warn func(error)) []Listed {
	all := c.candidates(warn)
	uses := make(map[string]int, len(all))
	for _, item := range all {
		uses[item.Name]++
	}
	used := c.recent().Times()
	listed := make([]Listed, 0, len(all))
	for _, item := range all {
		names := []string{item.exact}
		if uses[item.Name] == 1 {
			names = append(names, item.Name)
		}
		if uses[item.Name] > 1 || spelling.IsVerb(item.Name) {
			item.Name = item.exact
		}
		for _, name := range names {
			if used[name].After(item.LastUsed) {
				item.LastUsed = used[name]
			}
			delete(used, name)
		}
		listed = append(listed, item.Listed)
	}
	listed = append(listed, usedHosts(used)...)
	slices.SortStableFunc(listed, func(a, b Listed) int { return b.LastUsed.Compare(a.LastUsed) })
	return listed
}

// candidates reads every source of names, and calls warn for each that cannot be read.
func (c Catalog) candidates(warn func(error)) []candidate {
	var all []candidate
	for _, source := range []func() ([]candidate, error){
		c.configCandidates,
		c.containerCandidates,
		c.aliasCandidates,
		c.machineCandidates,
	} {
		found, err := source()
		if err != nil {
			warn(err)
		}
		all = append(all, found...)
	}
	return withoutTwins(append(all, candidate{Listed{Name: "local", Kind: "local"}, "local"}))
}

// AsFirstWord returns the spelling of a workspace that can stand first on a dl line. That is
// name itself, unless it is a verb's. A workspace of the config has no other spelling.
func (c Catalog) AsFirstWord(name string) string {
	if !spelling.IsVerb(name) {
		return name
	}
	for _, item := range c.candidates(func(error) {}) {
		if item.Name == name {
			return item.exact
		}
	}
	return spelling.Host{Name: name}.String()
}

// withoutTwins drops the aliases that only repeat another entry: an engine's own,
// and one that a saved machine of the same name points at.
func withoutTwins(all []candidate) []candidate {
	twins := make(map[string]bool)
	for _, item := range all {
		if engine := devpod.Named(item.Kind); engine != nil {
			twins[engine.Alias(strings.TrimPrefix(item.exact, engine.Address("")))] = true
		} else if item.Kind != "ssh" && item.Name == item.Target {
			twins[item.Name] = true
		}
	}
	return slices.DeleteFunc(all, func(item candidate) bool { return item.Kind == "ssh" && twins[item.Name] })
}

func (c Catalog) configCandidates() ([]candidate, error) {
	cfg, err := config.Load(c.Machine.ConfigFile(), c.Machine.Dir)
	if cfg == nil {
		return nil, err
	}
	var found []candidate
	for _, name := range cfg.Names() {
		target := spelling.Redact(cfg.Workspace(name).Target)
		found = append(found, candidate{Listed{Name: name, Kind: "config", Target: target}, name})
	}
	return found, err
}

func (c Catalog) containerCandidates() (found []candidate, failure error) {
	taken := make(map[string]bool)
	for _, engine := range devpod.Engines {
		records, err := c.store(engine).All()
		failure = cmp.Or(failure, err)
		for _, ws := range records {
			used, _ := time.Parse(time.RFC3339, ws.LastUsed)
			repo := clone.Store{Root: c.Machine.DataDir()}.Spelling(ws.Source.Folder)
			item := candidate{Listed{ws.ID, engine.Name, repo, ws.Source.String(), used}, engine.Address(ws.ID)}
			// A bare id means the first engine's workspace.
			if taken[ws.ID] {
				item.Name = item.exact
			}
			taken[ws.ID] = true
			found = append(found, item)
		}
	}
	return found, failure
}

func (c Catalog) aliasCandidates() ([]candidate, error) {
	aliases, err := sshhop.Aliases(c.SSHConfig, c.Machine.Environ)
	found := make([]candidate, len(aliases))
	for i, alias := range aliases {
		found[i] = candidate{Listed{Name: alias, Kind: "ssh"}, spelling.Host{Name: alias}.String()}
	}
	return found, err
}

func (c Catalog) machineCandidates() ([]candidate, error) {
	all, err := machines.Load(c.Machine.StateHome())
	var found []candidate
	for _, m := range slices.DeleteFunc(all, machines.Machine.Disabled) {
		name := m.ID
		if parsed, _ := spelling.Parse(m.Label); parsed == spelling.Name(m.Label) {
			name = m.Label
		}
		found = append(found, candidate{Listed{Name: name, Kind: "herdr", Target: m.Target}, m.ID})
	}
	return found, err
}

// usedHosts picks the latest of the spellings that can only be hosts. A bare
// name may be one that has since left the config.
func usedHosts(used map[string]time.Time) []Listed {
	var hosts []Listed
	for _, name := range slices.SortedFunc(maps.Keys(used), func(a, b string) int { return used[b].Compare(used[a]) }) {
		parsed, _ := spelling.Parse(name)
		if _, isHost := parsed.(spelling.Host); (isHost || strings.Contains(name, ".")) && len(hosts) < maxRecent {
			hosts = append(hosts, Listed{Name: name, Kind: "recent", LastUsed: used[name]})
		}
	}
	return hosts
}

// didYouMean is a hint with the known workspace nearest to name, or "" if name
// is itself known or like none.
func (c Catalog) didYouMean(name string) string {
	var names []string
	for _, item := range c.List(func(error) {}) {
		names = append(names, item.Name)
	}
	if near := suggest.Nearest(name, names); near != "" && near != name {
		return "did you mean " + near + "? dl ls lists the workspaces"
	}
	return ""
}

// Doubt returns a warning if ws was taken for a host although its name is close
// to that of a known workspace, and otherwise "".
func (c Catalog) Doubt(ws Workspace) string {
	if guess := ws.Info().guess; guess != "" {
		if hint := c.didYouMean(guess); hint != "" {
			return guess + " was taken for a host name; " + hint
		}
	}
	return ""
}
