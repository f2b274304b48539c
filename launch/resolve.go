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

// purpose says what a target is for. It shapes the target's hops, so it is known before the first is made.
type purpose struct {
	// shown means that a command will be shown on the caller's terminal.
	shown bool
	// resumable, shell, noPrompt and joinOnly are as the like-named fields of [sshhop.Options].
	resumable, shell, noPrompt, joinOnly bool
}

// resolve finds the workspace that a request names. It starts no program and connects to nothing.
func resolve(c Caller, req Request, use purpose) (target, error) {
	cfg, err := loadConfig(c)
	if err != nil {
		return target{}, err
	}
	t := target{caller: c, flags: req.Flags}
	if use.shown {
		t.console = newConsole(c, req.Flags)
		if t.pane = findPane(c, req, cfg.Agents, t.console); t.pane != nil {
			t.caller.UI = postingUI{c.UI, t.pane.board}
		}
	}
	opts, err := hopOptions(t, cfg, use)
	if err == nil && req.Flags.Branch != nil {
		err = spelling.CheckBranch(*req.Flags.Branch)
	}
	if err != nil {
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
		ForResumable:   use.resumable,
		ForShell:       use.shell,
		NoPrompt:       use.noPrompt,
		JoinOnly:       use.joinOnly,
	}
	if t.pane != nil {
		opts.Question, opts.InputDropped = t.pane.board.Ask, t.pane.board.InputDropped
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
