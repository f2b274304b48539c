package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/config"
	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/machines"
	"aid/launch/internal/spelling"
	"aid/sshhop"
)

// Resolver turns spellings into workspaces. Those keep its settings, so it must
// not change once it has been used.
type Resolver struct {
	Catalog
	Config *config.Config
	// Hop is the options of every hop. A zero Idle leaves that to the workspace's kind.
	Hop sshhop.Options
	// Devcontainer is the file that a Container must be built from, or "" for any.
	Devcontainer string
	// ForSession means that a workspace is entered for a persistent session.
	ForSession bool
	UI         UI
	// BuildLog is where an engine's log goes.
	BuildLog devpod.Log
	// OnTerminal means that a person reads what UI says.
	OnTerminal bool
}

// Resolve finds what name means, from files alone.
func (r *Resolver) Resolve(name string) (Workspace, error) {
	n := named{resolver: r, name: name, shown: spelling.Redact(r.AsFirstWord(name)), config: r.Config.Workspace(name)}
	parsed, err := spelling.Parse(n.config.Target)
	if bad, ok := errors.AsType[*fault.Error](err); ok && n.config.Defined {
		return nil, fault.New(bad.Code, "%s: the target of %s: %w", r.Config.Path, name, err).WithHint(bad.Hint)
	}
	if err != nil {
		return nil, err
	}
	switch s := parsed.(type) {
	case spelling.Local:
		return local{n}, nil
	case spelling.Host:
		return n.hostOrAlias(s, ""), nil
	case spelling.Folder:
		return n.pod(folderSource(n.abs(string(s))))
	case spelling.Repo:
		return n.repoPod(s)
	case spelling.Container:
		return n.podOrHost(s)
	default:
		return n.resolveBare(n.config.Target)
	}
}

// named is a name that is being resolved. Each kind of workspace embeds it.
type named struct {
	resolver *Resolver
	name     string
	// shown is name for messages, and for the dl lines in them.
	shown  string
	config config.Workspace
}

func (n named) Info() Info {
	return Info{Name: n.shown, Label: n.name, Config: n.config, recent: n.name}
}

// abs resolves a path in the spelling. One from the config is taken from the
// config's folder, so that a name means one place wherever it is used.
func (n named) abs(path string) string {
	machine := n.resolver.Machine
	if n.config.Defined {
		return machine.Abs(filepath.Dir(n.resolver.Config.Path), path)
	}
	return machine.Abs(machine.Dir, path)
}

// open makes a hop. idle is how long its connection is kept unless the user has chosen.
func (n named) open(ctx context.Context, dest sshhop.Destination, idle time.Duration) (*sshhop.Hop, error) {
	opts := n.resolver.Hop
	opts.Idle = cmp.Or(opts.Idle, idle)
	return sshhop.New(ctx, dest, opts)
}

// login connects hop to the workspace that label names.
func (n named) login(ctx context.Context, hop *sshhop.Hop, label string, pty bool) error {
	// What a script finds on stderr must not depend on the network's speed.
	if n.resolver.OnTerminal {
		defer n.resolver.UI.Progress("connecting to " + label)()
	}
	return hop.Connect(ctx, pty)
}

func (n named) repoPod(repo spelling.Repo) (Workspace, error) {
	if folder := n.config.Target; !n.config.Defined && repo.URL == "" && localhost.IsDir(n.abs(folder)) {
		return nil, fault.New(fault.Usage, "%s is both a folder here and a repository's name", folder).
			WithHint("write ./" + folder + " for the folder, or github.com/" + folder + " for the repository")
	}
	return n.pod(repoSource(repo))
}

// podOrHost returns the container that s names. If Devsy has no such workspace and the
// ssh config has a host named devsy, s is a directory on that host.
func (n named) podOrHost(s spelling.Container) (Workspace, error) {
	store := n.resolver.store(devpod.Named(s.Engine))
	if s.Engine == spelling.Devsy && !store.Has(s.ID) && n.resolver.isAlias(s.Engine) {
		return host{named: n, target: spelling.Host{Name: s.Engine, Dir: s.ID}}, nil
	}
	return n.podByID(store, s.ID)
}

// hostOrAlias returns an SSH host, unless that is an engine's own alias for a workspace, such as ID.devpod.
func (n named) hostOrAlias(target spelling.Host, guess string) Workspace {
	id, suffix, _ := strings.Cut(target.Name, ".")
	if engine := devpod.Named(suffix); engine != nil && target.User == "" && target.Port == 0 {
		if p, err := n.podByID(n.resolver.store(engine), id); err == nil {
			p.dir = target.Dir
			return p
		}
	}
	return host{named: n, target: target, guess: guess}
}

// resolveBare decides whether a bare name is a container's id, a machine saved in
// herdr or an SSH host. It reads the ssh config only to break a tie.
func (n named) resolveBare(name string) (Workspace, error) {
	r := n.resolver
	var store devpod.Store
	var isPod bool
	if spelling.IsDevpodID(name) {
		store, isPod = r.storeOf(name)
	}
	all, err := machines.Load(r.Machine.StateHome())
	if err != nil {
		r.UI.Warn(err.Error())
	}
	saved := machines.Match(all, name)
	if !isPod && len(saved) == 0 {
		target, err := spelling.ParseTarget(name)
		return n.hostOrAlias(target, name), err
	}

	hosts, err := r.hostsNamed(name, saved)
	var spellings []string
	if isPod {
		spellings = append(spellings, store.Engine.Address(name))
	}
	for _, target := range hosts {
		spellings = append(spellings, target.String())
	}
	switch {
	case err != nil:
		return nil, err
	case len(spellings) > 1:
		return nil, fault.New(fault.Usage, "%q could be %s", name, strings.Join(spellings, " or ")).WithHint("write the one that you mean")
	case len(spellings) == 0:
		return nil, fault.New(fault.NoLaunch, "the saved machine %q is disabled", name).WithHint("enable it in herdr")
	case isPod:
		return n.podByID(store, name)
	}
	return n.hostOrAlias(hosts[0], ""), nil
}

// hostsNamed returns the distinct hosts that the ssh config and herdr's saved machines mean by name.
func (r *Resolver) hostsNamed(name string, saved []machines.Machine) ([]spelling.Host, error) {
	var hosts []spelling.Host
	if r.isAlias(name) {
		hosts = append(hosts, spelling.Host{Name: name})
	}
	for _, m := range slices.DeleteFunc(saved, machines.Machine.Disabled) {
		target, err := spelling.ParseTarget(m.Target)
		if err != nil {
			return nil, fault.New(fault.Usage, "saved machine %q: %w", name, err).WithHint("mend it in herdr")
		}
		if !slices.Contains(hosts, target) {
			hosts = append(hosts, target)
		}
	}
	return hosts, nil
}

func (r *Resolver) isAlias(name string) bool {
	aliases, _ := sshhop.Aliases(r.SSHConfig, r.Machine.Environ)
	return slices.Contains(aliases, name)
}

func nonEmpty(words ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
