package doctor

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Launch is what a launch in a workspace would use.
type Launch struct {
	Workspace workspace.Workspace
	Dirs      []string
	Agents    agents.Table
	// Agent names the one that starts by default.
	Agent string
	// Sessions returns the account at the far end of a hop.
	Sessions func(*sshhop.Hop) *session.Account
}

// Workspace checks the way to the workspace of the launch that resolve returns, and what is there.
func (d *Doctor) Workspace(ctx context.Context, resolve func() (Launch, error)) error {
	d.Check = "route"
	l, err := resolve()
	if err != nil {
		return err
	}
	// This comes before connecting, which would start a stopped container.
	if container, ok := l.Workspace.(workspace.Container); ok {
		if err := container.CheckReady(ctx); err != nil {
			return err
		}
	}
	hop, err := l.Workspace.Open(ctx)
	if err != nil {
		return err
	}
	defer hop.Close()
	d.pass(hop.Route())

	for _, step := range []func(context.Context, *sshhop.Hop, Launch) error{d.login, d.loginShell, d.directory, d.agents, d.gitIdentity, d.forwarding, d.holder} {
		if err := step(ctx, hop, l); err != nil {
			return err
		}
	}
	return nil
}

// login tells from the stage at which connecting fails which stages it passed.
func (d *Doctor) login(ctx context.Context, hop *sshhop.Hop, l Launch) error {
	if l.Workspace.Info().Local {
		return nil
	}
	type step struct {
		stage  sshhop.Stage
		passed string
	}
	steps := []step{{sshhop.StageNetwork, "an SSH server answers"}, {sshhop.StageHostKey, "accepted"}, {sshhop.StageLogin, hop.Account()}}
	if _, ok := l.Workspace.(workspace.Container); ok {
		steps = steps[:1] // there is neither a key nor a login
	}
	planned := hop.Route()
	err := l.Workspace.Login(ctx, hop, false)
	if taken := hop.Route(); taken != planned { // the login has switched transports
		d.pass(taken)
	}
	stage := fault.StageOf(err)
	for _, s := range steps {
		d.Check = string(s.stage)
		if err != nil && (stage == s.stage || stage == sshhop.StageProxy || ctx.Err() != nil) {
			return err
		}
		d.pass(s.passed)
	}
	d.Check = string(stage)
	return err
}

func (d *Doctor) loginShell(ctx context.Context, hop *sshhop.Hop, _ Launch) error {
	d.Check = "shell"
	login, err := hop.Login(ctx)
	switch {
	case err != nil:
		return err
	case login.Trouble != "":
		d.warn(login.Shell+": "+login.Trouble, "make its start-up files skip what waits, exits or starts another program")
	default:
		d.pass(cmp.Or(login.Shell, "sh"))
	}
	d.Check = "PATH"
	d.pass(login.Path)
	return nil
}

func (d *Doctor) directory(ctx context.Context, hop *sshhop.Hop, l Launch) error {
	d.Check = "directory"
	dir, err := hop.Check(ctx, sshhop.Command{Argv: []string{"sh"}, Dirs: l.Dirs})
	if err == nil {
		d.pass(dir)
	}
	return err
}

//go:embed locate.sh
var locateScript string

// agents reports each agent that is installed, and the default one if it is not.
func (d *Doctor) agents(ctx context.Context, hop *sshhop.Hop, l Launch) error {
	d.Check = "agent"
	if !slices.Contains(l.Agents.Names(), l.Agent) {
		return fault.New(fault.Usage, "the default agent %q is unknown", l.Agent).WithHint("aid --list shows the agents")
	}
	argv := []string{"sh", "-c", locateScript, "dl-doctor"}
	for _, agent := range l.Agents {
		argv = append(argv, agent.Command[0])
	}
	out, err := remote.Output(ctx, remote.Limited(hop, nil), remote.Program(argv...))
	if err != nil {
		return err
	}
	for _, agent := range l.Agents {
		var place string
		place, out, _ = strings.Cut(out, "\n")
		switch path, off := strings.CutPrefix(place, "off "); {
		case off:
			d.warn(agent.Name+" is at "+path+", which is not on PATH", "add its folder to PATH in the shell's start-up file there")
		case path != "":
			d.pass(agent.Name + " at " + path)
			if err := d.keychain(ctx, hop, l, agent); err != nil {
				return err
			}
		case agent.Name == l.Agent:
			_, err := hop.Check(ctx, sshhop.Command{Argv: agent.Command[:1], Dirs: l.Dirs})
			d.defaultAgent(agent, err)
		}
	}
	return nil
}

// defaultAgent reports on a default agent that is not on the login's PATH. err is what
// its launch would fail with.
func (d *Doctor) defaultAgent(agent agents.Agent, err error) {
	switch missing, ok := errors.AsType[*sshhop.MissingError](err); {
	case err == nil:
		d.pass(agent.Name + " is on the PATH of that directory")
	case !ok:
		d.warn(err.Error(), fault.From(err).Hint)
	case missing.InShell:
		d.warn(missing.Error(), fault.AliasHint(agent.Name, missing.Alias))
	case missing.Trouble != "":
		d.warn(missing.Error(), fault.From(err).Hint)
	case agent.Installer != "":
		d.warn(agent.Name+" is not installed", "launch with aid's --install, or run this there: "+agent.Installer)
	default:
		d.warn(agent.Name+" is not installed", "install "+agent.Command[0]+" there, on the PATH of your shell")
	}
}

//go:embed identity.sh
var identityScript string

// gitIdentity warns if an agent's commits would fail, or bear an address that git has guessed.
func (d *Doctor) gitIdentity(ctx context.Context, hop *sshhop.Hop, l Launch) error {
	d.Check = "git"
	out, err := remote.Output(ctx, remote.Limited(hop, l.Dirs), remote.Program("sh", "-c", identityScript))
	switch identity, _, known := strings.Cut(out, ">"); {
	case err != nil:
		return err
	case known:
		d.pass("commits as " + identity + ">")
	case strings.TrimSpace(out) == "no-git":
		d.warn("not on PATH; --branch needs it", "install it there, as with: sudo apt install git, or brew install git")
	default:
		d.warn("no identity, so an agent's commits may fail", "run this there: git config --global user.name NAME; git config --global user.email ADDRESS")
	}
	return nil
}

// forwarding warns if the server would refuse the connections of -L, --ports and a login's callback.
func (d *Doctor) forwarding(ctx context.Context, hop *sshhop.Hop, l Launch) error {
	d.Check = "forwarding"
	if _, ok := l.Workspace.(workspace.Container); ok {
		return nil // its server has no such setting
	}
	switch allowed, err := hop.ForwardsAllowed(ctx); {
	case errors.Is(err, errors.ErrUnsupported):
	case err != nil:
		d.warn("cannot be checked: "+err.Error(), "try a launch with -L")
	case allowed:
		d.pass("allowed")
	default:
		d.warn("forbidden or restricted, so -L, --ports and logins in the browser may fail",
			"see AllowTcpForwarding and PermitOpen in sshd_config there, and the key's options in authorized_keys")
	}
	return ctx.Err()
}

func (d *Doctor) holder(ctx context.Context, hop *sshhop.Hop, l Launch) error {
	d.Check = "holder"
	all, err := l.Sessions(hop).CheckHolders(ctx)
	if err != nil {
		return err
	}
	for _, found := range all {
		if found.Ready {
			d.Report(Finding{VerdictOK, found.Subject, found.Text, ""})
		} else {
			d.Report(Finding{VerdictWarn, found.Subject, found.Text, found.Hint})
		}
	}
	return nil
}
