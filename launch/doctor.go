package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/session"
	"aid/sshhop"
)

// Finding is the outcome of one of Doctor's checks.
type Finding struct {
	Verdict    Verdict
	Check      string
	Text, Hint string
}

// Verdict says how a check went.
type Verdict string

// The verdicts. Only VerdictFail stops a launch.
const (
	VerdictOK   Verdict = "ok"
	VerdictWarn Verdict = "warn"
	VerdictFail Verdict = "fail"
)

// Doctor takes the steps of a launch one by one, up to the first that fails,
// and reports each. With no workspace it checks this machine. It starts no
// devpod workspace. After a failed check the error has a code and no message.
func Doctor(ctx context.Context, c Caller, req Request, report func(Finding)) error {
	signals := catchSignals()
	defer signals.release()
	req.Flags.NoShare = true // a kept connection would hide a login that no longer works
	d := &doctor{job: &job{Caller: c, Request: req}, report: report}
	defer d.close()
	return signals.interruptible(ctx, func(ctx context.Context) error {
		failure, failed := errors.AsType[*Error](verbError(d.examine(ctx)))
		if !failed || ctx.Err() != nil {
			return nil
		}
		report(Finding{VerdictFail, d.check, failure.Msg, failure.Hint})
		if failure.Code != fault.Usage {
			failure.Code = fault.Failed
		}
		return &Error{Code: failure.Code}
	})
}

type doctor struct {
	*job
	report func(Finding)
	// check names the check under way.
	check string
}

func (d *doctor) pass(text string)       { d.report(Finding{VerdictOK, d.check, text, ""}) }
func (d *doctor) warn(text, hint string) { d.report(Finding{VerdictWarn, d.check, text, hint}) }

func (d *doctor) examine(ctx context.Context) (err error) {
	d.check = "config"
	if d.config, err = d.loadConfig(); err != nil {
		return err
	}
	if exists(d.config.Path) {
		d.pass(d.config.Path)
	} else {
		d.pass("the defaults, as there is no " + d.config.Path)
	}
	if d.Workspace == "" {
		return d.machine(ctx)
	}
	for _, step := range []func(context.Context) error{d.route, d.login, d.loginShell, d.directory, d.programs, d.holder} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *doctor) machine(ctx context.Context) error {
	d.check = "ssh"
	if path := d.program("ssh").Path; path != "" {
		d.pass(path)
	} else {
		d.warn("not installed, so only a plain ssh config can be read", "install OpenSSH's client")
	}

	d.check = "ssh config"
	file := d.sshConfig(d.Flags.SSHConfig)
	hop, err := sshhop.New(ctx, sshhop.Destination{Host: "localhost", ConfigFile: file}, sshhop.Options{Environ: d.Environ})
	if err != nil {
		return err
	}
	hop.Close()
	aliases, err := sshhop.Aliases(file, d.Environ)
	if err != nil {
		return err
	}
	d.pass(fmt.Sprintf("%s, Host aliases: %d", cmp.Or(file, "~/.ssh/config"), len(aliases)))

	d.check = "sockets"
	if dir := d.runDir(); dir != "" {
		d.pass(dir)
	} else {
		d.warn("no private folder, so every launch logs in anew", "point XDG_RUNTIME_DIR at a short path that only you can enter")
	}

	d.check = "devpod"
	d.pass(cmp.Or(d.program("devpod").Path, "not installed; only folders and repositories need it"))
	return nil
}

func (d *doctor) route(ctx context.Context) error {
	d.check = "route"
	if err := d.resolve(); err != nil {
		return err
	}
	if d.ws.pod != nil {
		if err := d.podRuns(ctx); err != nil {
			return err
		}
	}
	if err := d.open(ctx); err != nil {
		return err
	}
	d.pass(d.hop.Route())
	return nil
}

// podRuns comes before connecting, which would start the workspace.
func (d *doctor) podRuns(ctx context.Context) error {
	state, err := d.podState(ctx)
	ws := d.shownName()
	switch up := "run: dl up " + ws; {
	case err != nil:
		return err
	case d.ws.pod.record == nil:
		return fault.New(fault.Failed, "%s has no devpod workspace yet", d.label()).WithHint(up)
	case !d.podIsWhole():
		return fault.New(fault.Failed, "the last build of %s did not finish", d.ws.pod.id).WithHint("run: dl recreate " + ws)
	case state != devpod.Running:
		return fault.New(fault.Failed, "%s is not running: devpod says %s", d.ws.pod.id, state).WithHint(up)
	}
	return nil
}

// login tells from the stage at which connecting fails which stages it passed.
func (d *doctor) login(ctx context.Context) error {
	if d.ws.isLocal() {
		return nil
	}
	type step struct {
		stage  sshhop.Stage
		passed string
	}
	steps := []step{{sshhop.StageNetwork, "an SSH server answers"}, {sshhop.StageHostKey, "accepted"}, {sshhop.StageLogin, d.hop.Account()}}
	if d.ws.pod != nil {
		steps = steps[:1] // there is neither a key nor a login
	}
	err := d.connect(ctx)
	stage := fault.StageOf(err)
	for _, s := range steps {
		d.check = string(s.stage)
		if err != nil && (stage == s.stage || stage == sshhop.StageProxy || ctx.Err() != nil) {
			return err
		}
		d.pass(s.passed)
	}
	d.check = string(stage)
	return err
}

func (d *doctor) loginShell(ctx context.Context) error {
	d.check = "shell"
	login, err := d.hop.Login(ctx)
	switch {
	case err != nil:
		return err
	case login.Trouble != "":
		d.warn(login.Shell+": "+login.Trouble, "make its start-up files skip what asks or waits when there is no terminal")
	default:
		d.pass(cmp.Or(login.Shell, "sh"))
	}
	d.check = "PATH"
	d.pass(login.Path)
	return nil
}

func (d *doctor) directory(ctx context.Context) error {
	d.check = "directory"
	dir, err := d.hop.Check(ctx, sshhop.Command{Argv: []string{"sh"}, Dirs: d.startDirs()})
	if err == nil {
		d.pass(dir)
	}
	return err
}

// locate prints a line for each program: its path, "off " and its path if it
// is in a usual place that is not on PATH, or nothing.
const locate = `for name; do
	command -v -- "$name" && continue
	for path in ~/.local/bin/"$name" ~/.npm-global/bin/"$name" ~/.bun/bin/"$name" ~/.nvm/versions/node/*/bin/"$name"; do
		[ -x "$path" ] && echo "off $path" && continue 2
	done
	echo
done`

func (d *doctor) programs(ctx context.Context) error {
	d.check = "agent"
	table := d.config.Agents
	named, _ := d.defaultAgent(d.ws.Agent)
	wanted := slices.IndexFunc(table, func(a agents.Agent) bool { return a.Name == named })
	if wanted < 0 {
		return fault.New(fault.Usage, "the default agent %q is unknown", named).WithHint("aid --list shows the agents")
	}
	argv := []string{"sh", "-c", locate, "dl-doctor"}
	for _, agent := range table {
		argv = append(argv, agent.Command[0])
	}
	out, err := d.shell(nil)(ctx, argv...)
	if err != nil {
		return err
	}
	places := append(strings.Split(out, "\n"), make([]string, len(table))...)

	for i, agent := range table {
		switch path, off := strings.CutPrefix(places[i], "off "); {
		case off:
			d.warn(agent.Name+" is at "+path+", which is not on PATH", "add its folder to PATH in the shell's start-up file there")
		case path != "":
			d.pass(agent.Name + " at " + path)
		case i == wanted && agent.Installer != "":
			d.warn(agent.Name+" is not installed", "launch with aid's --install, or run this there: "+agent.Installer)
		case i == wanted:
			d.warn(agent.Name+" is not installed", "install "+agent.Command[0]+" there, on the PATH of your shell")
		}
	}
	return nil
}

func (d *doctor) holder(ctx context.Context) error {
	found, err := session.CheckHolder(ctx, d.hop, d.shownName())
	d.check = found.Subject
	switch {
	case err != nil:
		return err
	case found.Ready:
		d.pass(found.Text)
	default:
		d.warn(found.Text, found.Hint)
	}
	return nil
}
