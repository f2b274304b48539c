package launch

import (
	"cmp"

	"aid/launch/internal/config"
	"aid/launch/internal/devpod"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/pane"
	"aid/launch/internal/spelling"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// purpose says what a target is for. It shapes the target's hops, so it is known before the first is made.
type purpose struct {
	// shown means that a command will be shown on the caller's terminal.
	shown bool
	// resumable, shell, noPrompt and joinOnly are as the like-named fields of [sshhop.Options].
	resumable, shell, noPrompt, joinOnly bool
	// standing is set for a verb that follows sessions, and must not keep an ssh-agent forwarded after dl disconnect.
	standing *sshhop.Standing
}

// resolve finds the workspace that a request names. It starts no program and connects to nothing.
func resolve(c Caller, req Request, use purpose) (target, error) {
	cfg, err := loadConfig(c)
	if err != nil {
		return target{}, err
	}
	t := target{caller: c, flags: req.Flags}
	t.hereByConfig = req.Flags.Here && req.Agent != nil && req.Agent.HereByConfig
	if use.shown {
		t.console = newConsole(c, req.Flags)
		t.pane = pane.Find(pane.Options{
			Machine: c.machine(), Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Request: req, Agents: cfg.Agents, Console: t.console,
		})
		if t.pane != nil {
			t.caller.UI = postingUI{c.UI, t.pane}
		}
	}
	opts, err := hopOptions(t, cfg, use)
	if err == nil && req.Flags.Branch != nil {
		err = spelling.CheckBranch(*req.Flags.Branch)
	}
	if err := cmp.Or(err, spelling.CheckGitHosts("--git-credentials", req.Flags.GitCredentials)); err != nil {
		return target{}, err
	}
	t.resolver = &workspace.Resolver{
		Catalog: newCatalog(c, req.Flags.SSHConfig), Config: cfg, Hop: opts,
		Devcontainer: req.Flags.Devcontainer, ForSession: req.Flags.Persistent(),
		UI: t.caller.UI, OnTerminal: isTerminal(c.Stderr), BuildLog: buildLog(c, req.Flags),
	}
	if t.ws, err = t.resolver.Resolve(req.Workspace); err != nil {
		return target{}, err
	}
	if req.Flags.Devcontainer != "" && !workspace.IsContainer(t.ws) {
		return target{}, fault.New(fault.Usage, "--devcontainer needs a container, and %s is not one", req.Workspace).
			WithHint("leave it out, or name a folder or a repository")
	}
	return t, nil
}

func loadConfig(c Caller) (*config.Config, error) {
	return config.Load(c.machine().ConfigFile(), c.Dir)
}

// AgentDefaults is what the environment and the config say to aid about a workspace.
type AgentDefaults = config.AgentDefaults

// Defaults reads the config for workspace, which may be empty.
func Defaults(c Caller, workspace string) (AgentDefaults, error) {
	cfg, err := loadConfig(c)
	if err != nil {
		return AgentDefaults{}, err
	}
	return cfg.AgentDefaults(c.machine(), workspace), nil
}

func newCatalog(c Caller, sshConfigFlag string) workspace.Catalog {
	return workspace.Catalog{Machine: c.machine(), SSHConfig: c.machine().SSHConfig(sshConfigFlag)}
}

// buildLog shows an engine's whole log with -v, or if no person is watching. Otherwise
// its latest line stands beside the progress.
func buildLog(c Caller, flags Flags) devpod.Log {
	return devpod.Log{Print: c.UI.Note, Latest: c.UI.Detail, Whole: flags.Verbose || !isTerminal(c.Stderr)}
}

// hopOptions is what the flags and dl's own variables say about connecting.
func hopOptions(t target, cfg *config.Config, use purpose) (sshhop.Options, error) {
	c, flags, machine := t.caller, t.flags, t.caller.machine()
	link, err := config.ReadLink(machine.Getenv, flags.Transport)
	opts := sshhop.Options{
		Environ:        c.Environ,
		Private:        env.Private(c.Environ, cfg.Agents),
		RunDir:         machine.RunDir(),
		StateDir:       machine.StatePath(),
		Transport:      link.Transport,
		Share:          link.Share && !flags.NoShare && machine.RunDir() != "",
		Idle:           link.Idle,
		Batch:          flags.Batch,
		LocalForwards:  flags.LocalForward,
		RemoteForwards: flags.RemoteForward,
		Step:           c.UI.Step,
		Warn:           c.UI.Warn,
		Asking:         c.UI.Pause,
		Progress:       c.UI.Progress,
		ForResumable:   use.resumable,
		ForShell:       use.shell,
		NoPrompt:       use.noPrompt,
		Terminal:       c.Terminal,
		JoinOnly:       use.joinOnly,
		Standing:       use.standing,
	}
	if t.pane != nil {
		opts.Question, opts.InputDropped = t.pane.Board.Ask, t.pane.Board.InputDropped
	}
	return opts, err
}
