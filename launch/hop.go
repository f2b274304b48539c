package launch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/sshhop"
	"aid/sshhop/environ"
)

// How long a shared connection outlives its last command. A devpod workspace
// counts a connection as activity, so it is let go sooner.
const (
	hostIdle = 10 * time.Minute
	podIdle  = 2 * time.Minute
)

// helperTimeout bounds a command of dl's own, such as a checkout.
const helperTimeout = 10 * time.Minute

// open makes j.hop. It creates, starts and connects to nothing.
func (j *job) open(ctx context.Context) (err error) {
	if j.hop != nil {
		return nil
	}
	dest, err := j.destination()
	if err != nil {
		return err
	}
	opts, err := j.hopOptions()
	if err != nil {
		return err
	}
	j.hop, err = sshhop.New(ctx, dest, opts)
	return err
}

func (j *job) closeHop() {
	if j.hop != nil {
		j.hop.Close()
		j.hop = nil
	}
}

// connect opens the hop and logs in, which starts a stopped devpod workspace.
func (j *job) connect(ctx context.Context) error {
	if err := j.open(ctx); err != nil {
		return err
	}
	// What a script finds on stderr must not depend on the network's speed.
	if term.IsTerminal(int(j.Stderr.Fd())) {
		defer j.UI.Progress("connecting to " + j.label())()
	}
	err := j.hop.Connect(ctx, j.wantsPty() && !j.persistent() && j.branch() == "")
	if failure, ok := errors.AsType[*sshhop.Error](err); ok && j.ws.guessed && failure.Stage == sshhop.StageNetwork {
		failure.Hint = cmp.Or(j.didYouMean(j.ws.Target), failure.Hint)
	}
	return err
}

func (j *job) destination() (sshhop.Destination, error) {
	switch host := j.ws.host; {
	case host != nil:
		return sshhop.Destination{Host: host.Name, User: host.User, Port: host.Port, ConfigFile: j.sshConfig(j.Flags.SSHConfig)}, nil
	case j.ws.pod != nil:
		return j.podDestination()
	}
	return sshhop.Destination{Local: true}, nil
}

func (j *job) hopOptions() (sshhop.Options, error) {
	opts := sshhop.Options{
		Environ:        j.Environ,
		Private:        j.private(),
		RunDir:         j.runDir(),
		Transport:      cmp.Or(j.Flags.Transport, j.getenv("DL_TRANSPORT")),
		Batch:          j.Flags.Batch,
		NoPrompt:       j.noPrompt,
		Idle:           hostIdle,
		LocalForwards:  j.Flags.LocalForward,
		RemoteForwards: j.Flags.RemoteForward,
		Step:           j.UI.Step,
		Warn:           j.UI.Warn,
		Asking:         j.UI.Pause,
	}
	if !slices.Contains([]string{"", "auto", "native", "openssh"}, opts.Transport) {
		return opts, fault.New(fault.Usage, "unknown transport %q", opts.Transport).
			WithHint("DL_TRANSPORT takes auto, native or openssh")
	}
	switch share := j.getenv("DL_SHARE"); strings.ToLower(share) {
	case "", "1", "true", "yes", "on":
		opts.Share = !j.Flags.NoShare && opts.RunDir != ""
	case "0", "false", "no", "off":
	default:
		return opts, fault.New(fault.Usage, "DL_SHARE cannot be %q", share).WithHint("set it to 0 or 1")
	}
	if j.ws.pod != nil {
		opts.Idle = podIdle
	}
	if idle := j.getenv("DL_IDLE"); idle != "" {
		var err error
		if opts.Idle, err = time.ParseDuration(idle); err != nil || opts.Idle <= 0 {
			return opts, fault.New(fault.Usage, "DL_IDLE cannot be %q", idle).WithHint("set it to a time such as 30s or 10m")
		}
	}
	return opts, nil
}

// private names the variables that belong to this launch alone, and that no
// helper, which may outlive it or serve another, may inherit.
func (j *job) private() []string {
	names := slices.Concat(agents.Markers(), paneIdentity, paneLocal)
	for _, agent := range j.config.Agents {
		names = append(names, agent.Credentials...)
	}
	for _, entry := range j.Environ {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HERDR_") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// program is a helper on this machine. Its Path is empty if it is not installed.
func (j *job) program(name string) program.Program {
	// These are set in a git hook, and would point git at the hook's repository.
	drop := append(j.private(), "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
	return program.Program{Path: environ.LookPath(j.Environ, name), Environ: environ.Without(j.Environ, drop...)}
}

// shell returns a way to run dl's own commands in dirs of the workspace. One
// that fails gives a *program.RunError.
func (j *job) shell(dirs []string) func(ctx context.Context, argv ...string) (string, error) {
	return func(ctx context.Context, argv ...string) (string, error) {
		var stdout, stderr strings.Builder
		status, err := j.hop.Run(ctx, sshhop.Command{Argv: argv, Dirs: dirs, Stdout: &stdout, Stderr: &stderr, Timeout: helperTimeout})
		if err == nil && status != 0 {
			err = program.Exited(status, stderr.String())
		}
		return stdout.String(), err
	}
}
