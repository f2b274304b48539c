package launch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/config"
	"aid/launch/internal/devpod"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/spelling"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// resolve finds the workspace that a request names. It starts no program and connects to nothing.
func resolve(c Caller, req Request) (target, error) {
	resolver, err := newResolver(c, req.Flags)
	if err != nil {
		return target{}, err
	}
	return resolveWith(resolver, c, req)
}

// resolveWith is resolve for a caller that has adjusted the resolver.
func resolveWith(resolver *workspace.Resolver, c Caller, req Request) (target, error) {
	if req.Flags.Branch != nil {
		if err := spelling.CheckBranch(*req.Flags.Branch); err != nil {
			return target{}, err
		}
	}
	ws, err := resolver.Resolve(req.Workspace)
	if err != nil {
		return target{}, err
	}
	if req.Flags.Devcontainer != "" && !workspace.IsContainer(ws) {
		return target{}, fault.New(fault.Usage, "--devcontainer needs a container, and %s is not one", req.Workspace).
			WithHint("leave it out, or name a folder or a repository")
	}
	return target{caller: c, flags: req.Flags, resolver: resolver, ws: ws}, nil
}

func loadConfig(c Caller) (*config.Config, error) {
	return config.Load(c.machine().ConfigFile(), c.Dir)
}

func newCatalog(c Caller, sshConfigFlag string) workspace.Catalog {
	return workspace.Catalog{Machine: c.machine(), SSHConfig: c.machine().SSHConfig(sshConfigFlag)}
}

func newResolver(c Caller, flags Flags) (*workspace.Resolver, error) {
	cfg, err := loadConfig(c)
	if err != nil {
		return nil, err
	}
	opts, err := hopOptions(c, flags, cfg)
	return &workspace.Resolver{
		Catalog: newCatalog(c, flags.SSHConfig), Config: cfg, Hop: opts,
		Devcontainer: flags.Devcontainer, ForSession: flags.Persistent(),
		UI: c.UI, OnTerminal: isTerminal(c.Stderr), BuildLog: buildLog(c, flags),
	}, err
}

// buildLog shows an engine's whole log with -v, or if no person is watching. Otherwise
// its latest line stands beside the progress.
func buildLog(c Caller, flags Flags) devpod.Log {
	return devpod.Log{Print: c.UI.Note, Latest: c.UI.Detail, Whole: flags.Verbose || !isTerminal(c.Stderr)}
}

// hopOptions is what the flags and dl's own variables say about connecting.
func hopOptions(c Caller, flags Flags, cfg *config.Config) (sshhop.Options, error) {
	machine := c.machine()
	opts := sshhop.Options{
		Environ:        c.Environ,
		Private:        env.Private(c.Environ, cfg.Agents),
		RunDir:         machine.RunDir(),
		Transport:      cmp.Or(flags.Transport, machine.Getenv("DL_TRANSPORT")),
		Batch:          flags.Batch,
		LocalForwards:  flags.LocalForward,
		RemoteForwards: flags.RemoteForward,
		Step:           c.UI.Step,
		Warn:           c.UI.Warn,
		Asking:         c.UI.Pause,
		Progress:       c.UI.Progress,
	}
	if !slices.Contains([]string{"", "auto", "native", "openssh"}, opts.Transport) {
		return opts, fault.New(fault.Usage, "unknown transport %q", opts.Transport).WithHint("DL_TRANSPORT takes auto, native or openssh")
	}
	switch share := machine.Getenv("DL_SHARE"); strings.ToLower(share) {
	case "", "1", "true", "yes", "on":
		opts.Share = !flags.NoShare && opts.RunDir != ""
	case "0", "false", "no", "off":
	default:
		return opts, fault.New(fault.Usage, "DL_SHARE cannot be %q", share).WithHint("set it to 0 or 1")
	}
	if idle := machine.Getenv("DL_IDLE"); idle != "" {
		var err error
		if opts.Idle, err = time.ParseDuration(idle); err != nil || opts.Idle <= 0 {
			return opts, fault.New(fault.Usage, "DL_IDLE cannot be %q", idle).WithHint("set it to a time such as 30s or 10m")
		}
	}
	return opts, nil
}
