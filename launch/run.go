package launch

import (
	"context"
	"os"

	"aid/launch/internal/fault"
	"aid/launch/internal/interrupt"
	"aid/sshhop"
)

// Run launches a request and returns the command's exit status. It handles
// INT, TERM, HUP and QUIT for as long as it runs.
func Run(ctx context.Context, c Caller, req Request) (status int, err error) {
	signals := catchSignals()
	defer signals.release()

	j, err := newJob(c, req)
	if err != nil {
		return 0, asError(err)
	}
	defer j.close()
	var p plan
	err = signals.interruptible(ctx, func(ctx context.Context) (err error) {
		p, err = j.prepare(ctx)
		return err
	})
	if err != nil {
		if req.Flags.Rm && (j.madePod || j.madeWorktree) {
			j.removeMade(ctx, signals, nil)
		}
		return 0, asError(err)
	}
	if req.Flags.DryRun {
		return 0, asError(j.describe(p))
	}

	status, err = j.execute(ctx, p, signals)
	if fault.StageOf(err) == sshhop.StageNotFound && req.Agent != nil {
		status, err = j.executeMissing(ctx, p, signals)
	}
	if req.Flags.Rm {
		j.removeMade(ctx, signals, err)
	}
	return status, asError(err)
}

// prepare makes the plan and, short of a dry run, all that it needs in order to
// run. What can be refused is refused before anything is made.
func (j *job) prepare(ctx context.Context) (plan, error) {
	if err := j.checkFlags(); err != nil {
		return plan{}, err
	}
	line, err := j.readLine()
	if err != nil {
		return plan{}, err
	}
	if j.Flags.DryRun {
		if j.ws.pod == nil {
			err = j.open(ctx)
		}
	} else {
		err = j.enter(ctx)
	}
	if err != nil {
		return plan{}, err
	}
	return j.plan(ctx, line)
}

// enter connects to the workspace, having made or started it and its worktree.
func (j *job) enter(ctx context.Context) (err error) {
	if j.ws.pod != nil {
		err = j.enterPod(ctx)
	} else {
		err = j.connect(ctx)
	}
	if err != nil || j.branch() == "" {
		return err
	}
	return j.enterWorktree(ctx)
}

func (j *job) checkFlags() error {
	f := j.Flags
	switch {
	case f.Rm && j.persistent():
		return fault.New(fault.Usage, "--rm cannot go with a persistent session").
			WithHint("add --no-persist, or leave out --rm and use dl rm later")
	case f.Rm && j.ws.pod == nil && f.Branch == nil:
		return fault.New(fault.Usage, "--rm removes a devpod workspace or a worktree, and %s is neither", j.Workspace).
			WithHint("add --branch, or leave out --rm")
	case f.Credentials != nil && *f.Credentials && j.Agent == nil:
		return fault.New(fault.Usage, "--credentials needs an agent, and dl never guesses one").
			WithHint("launch with aid, or pass a variable with -e NAME")
	}
	return j.checkSessionFlags()
}

// execute is the one place where a plan runs on the hop.
func (j *job) execute(ctx context.Context, p plan, signals signals) (int, error) {
	if j.persistent() {
		return j.persist(ctx, p, interrupt.Signals(signals))
	}
	cmd := j.command(p, signals)
	leavePane := func() {}
	defer func() { leavePane() }()
	cmd.Started = func() {
		j.recent().Touch(j.recentName())
		leavePane = announce(j.Caller, j.Request, j.label(), "")
	}
	return j.hop.Run(ctx, cmd)
}

// command is the plan, on the caller's streams.
func (j *job) command(p plan, signals <-chan os.Signal) sshhop.Command {
	return sshhop.Command{
		Argv:       p.argv,
		Dirs:       p.dirs,
		Env:        p.env.entries(),
		Unset:      p.unset,
		TTY:        p.tty,
		Stdin:      j.Stdin,
		Stdout:     j.Stdout,
		Stderr:     j.Stderr,
		Signals:    signals,
		Timeout:    j.Flags.Timeout,
		MaxOutput:  int64(j.Flags.MaxOutput),
		FreshLogin: p.freshLogin,
	}
}
