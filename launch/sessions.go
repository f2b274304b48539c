package launch

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"aid/launch/internal/devpod"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/here"
	"aid/launch/internal/holder"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/session"
	"aid/sshhop"
)

// Session is a persistent session, as dl ps shows it.
type Session struct {
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	// State is running, ended, lost or unknown.
	State string `json:"state"`
	// Status is the exit status of a session that has ended.
	Status   *int      `json:"status"`
	Attached bool      `json:"attached"`
	Agent    string    `json:"agent"`
	Dir      string    `json:"dir"`
	Branch   string    `json:"branch"`
	Created  time.Time `json:"created"`
	// Identity is the pane that the session belongs to, if any.
	Identity *holder.Identity `json:"identity"`
	// Attach is the command line that returns to it.
	Attach string `json:"attach"`
}

// Sessions lists the persistent sessions of the request's workspace. With none
// it asks, all at once, each place where this machine has started one.
func Sessions(ctx context.Context, c Caller, req Request) ([]Session, error) {
	if req.Workspace == "" {
		listed, err := session.Survey{
			Machine: here.Machine{Environ: c.Environ, Dir: c.Dir},
			UI:      c.UI,
			Slow:    func(p session.Place) bool { return strings.HasPrefix(p.Address, "devpod:") },
			Ask: func(ctx context.Context, p session.Place) ([]session.Listed, error) {
				return sessionsAt(ctx, c, req.Flags, p)
			},
		}.Run(ctx)
		return exportSessions(nil, listed), verbError(err)
	}
	var listed []session.Listed
	err := runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		account, err := j.connectSessions(ctx)
		if err == nil {
			listed, err = account.List(ctx)
		}
		return err
	})
	return exportSessions([]Session{}, listed), err
}

// sessionsAt lists the sessions of one place, without a prompt.
func sessionsAt(ctx context.Context, c Caller, flags Flags, p session.Place) ([]session.Listed, error) {
	flags.SSHConfig, flags.Transport = p.SSHConfig, cmp.Or(flags.Transport, p.Transport)
	if id, isPod := strings.CutPrefix(p.Address, "devpod:"); isPod && !c.devpods().Has(id) {
		return nil, nil
	}
	j, err := newJob(c, Request{Workspace: p.Address, Flags: flags})
	if err != nil {
		return nil, err
	}
	defer j.close()
	j.noPrompt = true
	account, err := j.connectSessions(ctx)
	if err != nil {
		return nil, err
	}
	return account.List(ctx)
}

// exportSessions appends listed to all.
func exportSessions(all []Session, listed []session.Listed) []Session {
	for _, s := range listed {
		item := Session{
			Workspace: s.Address, Name: s.Name, State: string(s.State), Attached: s.Attached,
			Agent: s.Agent, Dir: s.Dir, Branch: s.Branch, Created: s.Created, Attach: s.AttachLine,
		}
		if s.State == holder.Ended {
			item.Status = &s.Status
		}
		if s.Identity != (holder.Identity{}) {
			item.Identity = &s.Identity
		}
		all = append(all, item)
	}
	return all
}

// Attach returns to a persistent session, and gives its exit status when it
// ends. With no name, the workspace must have just one.
func Attach(ctx context.Context, c Caller, req Request, name string) (int, error) {
	signals := interrupt.Catch()
	defer signals.Release()
	j, err := newJob(c, req)
	if err != nil {
		return 0, asError(err)
	}
	defer j.close()
	account, err := interrupt.Get(ctx, signals, func(ctx context.Context) (*session.Account, error) {
		if err := j.identify(ctx); err != nil {
			return nil, err
		}
		return j.connectSessions(ctx)
	})
	if err != nil {
		return 0, asError(err)
	}
	defer account.Close()
	s, err := interrupt.Get(ctx, signals, func(ctx context.Context) (session.Session, error) {
		return account.Take(ctx, name, j.wantsPty())
	})
	if err != nil {
		return 0, asError(err)
	}
	status, err := j.attach(ctx, account, s, signals)
	return status, asError(err)
}

// End ends a persistent session, and forgets its output.
func End(ctx context.Context, c Caller, req Request, name string) error {
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		account, err := j.connectSessions(ctx)
		if err != nil {
			return err
		}
		return account.End(ctx, name)
	})
}

// connectSessions never starts a stopped devpod workspace, where no session can be running.
func (j *job) connectSessions(ctx context.Context) (*session.Account, error) {
	if j.ws.pod != nil {
		if now, err := j.podState(ctx); err != nil || now.Down() {
			return j.openSessions(nil), err
		}
	}
	if err := j.connect(ctx); err != nil {
		return nil, err
	}
	return j.openSessions(j.hop), nil
}

func (j *job) openSessions(hop *sshhop.Hop) *session.Account {
	return session.Open(session.Options{
		Machine: here.Machine{Environ: j.Environ, Dir: j.Dir}, UI: j.UI, Hop: hop, Name: j.shownName(),
		Place: session.Place{Address: j.accountSpelling(), SSHConfig: j.sshConfig(j.Flags.SSHConfig), Transport: j.Flags.Transport},
	})
}

// persist runs a plan as a persistent session, or returns to the one that it means.
func (j *job) persist(ctx context.Context, p plan, signals interrupt.Signals) (int, error) {
	q := session.Query{
		Name: j.sessionName(), Args: p.argv, Branch: j.branch(),
		Asked:  p.asked.typed().Except(func(v env.Variable) bool { return j.barred(v.Name) != "" }),
		Placed: j.Flags.Cwd != "" || j.branch() != "" || j.ws.Dir != "" || !j.ws.isLocal() && len(p.dirs) > 0,
	}
	if a := j.Agent; a != nil {
		q.Agent, q.Args = session.Agent{Name: a.Name, Model: a.Model, Yolo: a.Yolo, YoloAsked: a.YoloAsked, HasPrompt: a.HasPrompt}, a.Args
	}
	account := j.openSessions(j.hop)
	defer account.Close()
	s, err := interrupt.Get(ctx, signals, func(ctx context.Context) (session.Session, error) {
		return account.FindOrCreate(ctx, q, session.Launch{Command: j.command(p, nil), Variables: p.env.typed(), Screen: j.Stdout})
	})
	if err != nil {
		return 0, err
	}
	j.recent().Touch(j.recentName())
	if j.Flags.Detach {
		account.Detach(s)
		return 0, nil
	}
	return j.attach(ctx, account, s, signals)
}

// typed converts the variables for the session package, which tells only credentials apart.
func (vars variables) typed() env.Variables {
	typed := make(env.Variables, len(vars))
	for i, v := range vars {
		typed[i] = env.Variable{Name: v.name, Value: v.value, Layer: env.CommandLine}
		if v.source == credentialsLayer {
			typed[i].Layer = env.Credentials
		}
	}
	return typed
}

func (j *job) attach(ctx context.Context, account *session.Account, s session.Session, signals interrupt.Signals) (int, error) {
	if j.ws.pod != nil {
		j.hop.GuardDials(j.podStillRuns)
	}
	// The line that resumes the session must ask for its model and approval mode.
	resume := j.Request
	if j.Agent != nil {
		agent := *j.Agent
		agent.Model, agent.Yolo = s.Model, s.Yolo
		resume.Agent = &agent
	}
	return account.Attach(ctx, s, session.Terminal{
		Stdin: j.Stdin, Stdout: j.Stdout, Signals: signals,
		Announce: func() func() { return announce(j.Caller, resume, j.label(), s.Name) },
	})
}

func (j *job) persistent() bool {
	return j.Flags.Persist != nil && *j.Flags.Persist || j.Flags.Name != nil || j.Flags.Detach
}

// sessionName is that of --name, or "".
func (j *job) sessionName() string {
	if j.Flags.Name == nil {
		return ""
	}
	return *j.Flags.Name
}

func (j *job) checkSessionFlags() error {
	f := j.Flags
	switch {
	case !j.persistent():
		return nil
	case f.Persist != nil && !*f.Persist:
		return fault.New(fault.Usage, "--name and --detach cannot go with --no-persist").WithHint("leave out one of them")
	case f.Name != nil && session.CheckName(*f.Name) != nil:
		return session.CheckName(*f.Name)
	case f.Timeout != 0 || f.MaxOutput != 0:
		return fault.New(fault.Usage, "--timeout and --max-output cannot go with a persistent session").
			WithHint("add --no-persist, or end it later with dl end")
	case f.Detach && len(f.LocalForward)+len(f.RemoteForward) > 0:
		return fault.New(fault.Usage, "-L and -R end with dl, so they cannot go with --detach").
			WithHint("give them to the line that attaches")
	case !f.Detach && !f.DryRun && !j.wantsPty():
		return fault.New(fault.Usage, "a persistent session needs a pty").WithHint("run it in a terminal, or add --detach")
	}
	return nil
}

// podStillRuns guards each later connection, which would start a stopped workspace.
func (j *job) podStillRuns(ctx context.Context) error {
	cli, err := j.devpodCLI()
	now := devpod.NotFound
	if record, _ := j.ws.pod.store.Get(j.ws.pod.id); err == nil && record != nil {
		now, err = cli.Status(ctx, j.ws.pod.id)
	}
	switch {
	case err == nil && now == devpod.Running:
		return nil
	case err == nil && now.Down():
		return &sshhop.Error{Stage: "stopped", Msg: j.shownName() + " was stopped, and its sessions with it", Hint: "launch again to start it"}
	}
	return &sshhop.Error{Stage: sshhop.StageNetwork, Msg: "devpod cannot tell whether " + j.shownName() + " runs", Hint: "try: devpod status " + j.ws.pod.id}
}

// accountSpelling names the workspace's account, from any directory and with
// no directory of its own.
func (j *job) accountSpelling() string {
	switch {
	case j.ws.pod != nil:
		return "devpod:" + j.ws.pod.id
	case j.ws.host == nil:
		return "local"
	case len(j.dirs(j.ws.Dir)) == 0:
		return j.Workspace
	}
	host := *j.ws.host
	host.Dir = ""
	// The bare name is the one that the user knows, if it means the same.
	bare := &job{Caller: j.Caller, Request: Request{Workspace: host.Name, Flags: j.Flags}, config: j.config}
	if bare.resolve() == nil && bare.ws.host != nil && *bare.ws.host == host && bare.ws.Dir == "" {
		return host.Name
	}
	return host.String()
}

// checkNoSession refuses a verb that would end a running session, or remove its folder.
func (j *job) checkNoSession(ctx context.Context, verb string) error {
	running, err := j.sessionsInTheWay(ctx)
	if err != nil {
		failure, _ := errors.AsType[*Error](asError(err))
		return fault.New(fault.Failed, "cannot tell whether a session runs in %s: %s", j.label(), cmp.Or(failure.Msg, "interrupted")).
			WithHint("add --force to " + verb + " it all the same")
	}
	if len(running) == 0 {
		return nil
	}
	return fault.New(fault.Failed, "cannot %s %s while a session runs there: %s", verb, j.label(), session.Names(running)).
		WithHint("end it with dl end " + j.accountSpelling() + " " + running[0].Name + ", or add --force")
}

func (j *job) sessionsInTheWay(ctx context.Context) ([]session.Session, error) {
	// A devpod workspace is this machine's alone, so looking is seldom needed.
	if j.branch() == "" && !session.MayHaveStarted(here.Machine{Environ: j.Environ, Dir: j.Dir}, j.accountSpelling()) {
		return nil, nil
	}
	account, err := j.connectSessions(ctx)
	if err != nil {
		return nil, err
	}
	running, err := account.Running(ctx)
	if j.branch() == "" || len(running) == 0 {
		return running, err
	}
	// Go by the folder: its branch may have been renamed, or a session may have come by --cwd.
	var folder string
	_, err = j.inRepository(func(sh git.Shell) (err error) {
		folder, err = j.gitWorktree().Folder(ctx, sh)
		return err
	})
	return session.Within(running, folder), err
}
