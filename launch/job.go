package launch

import (
	"context"
	"errors"

	"aid/launch/internal/config"
	"aid/launch/internal/fault"
	"aid/launch/internal/spelling"
	"aid/sshhop"
)

// Request is a command line, parsed.
type Request struct {
	Workspace string
	// Argv may start with NAME=value words. With no command it means a shell.
	Argv  []string
	Flags Flags
	// Agent is nil unless aid made the line.
	Agent *Agent
}

// job is one request on its way, be it a launch or a verb.
type job struct {
	Caller
	Request
	config *config.Config
	ws     workspace
	// hop is nil until open.
	hop *sshhop.Hop
	// noPrompt makes the hop fail where it would ask.
	noPrompt bool
	// worktree is where --branch leads, once it is known.
	worktree []string
	// These are what this job brought into being, which --rm may take away.
	madePod, madeWorktree bool
	// foundFolder means that madePod's folder was there before, so that --rm
	// leaves it and the saved variables.
	foundFolder bool
	// inUse frees the locks that markInUse took.
	inUse []func()
}

// newJob resolves a request. It starts no program and connects to nothing.
func newJob(c Caller, req Request) (*job, error) {
	if req.Flags.Branch != nil {
		if err := spelling.CheckBranch(*req.Flags.Branch); err != nil {
			return nil, err
		}
	}
	cfg, err := c.loadConfig()
	if err != nil {
		return nil, err
	}
	j := &job{Caller: c, Request: req, config: cfg}
	if err := j.resolve(); err != nil {
		return nil, err
	}
	if req.Flags.Devcontainer != "" && j.ws.pod == nil {
		return nil, fault.New(fault.Usage, "--devcontainer needs a devpod workspace, and %s is not one", j.Workspace).
			WithHint("leave it out, or name a folder or a repository")
	}
	return j, nil
}

func (j *job) close() {
	j.closeHop()
	j.markUnused()
}

// branch is that of --branch, or "".
func (j *job) branch() string {
	if j.Flags.Branch == nil {
		return ""
	}
	return *j.Flags.Branch
}

// slowly runs a step that may take a while, under a line of progress.
func (j *job) slowly(what string, step func() error) error {
	defer j.UI.Progress(what)()
	return step()
}

// runVerb runs a verb on the request's workspace. A signal cancels it.
func runVerb(ctx context.Context, c Caller, req Request, verb func(*job, context.Context) error) error {
	signals := catchSignals()
	defer signals.release()
	return verbError(signals.interruptible(ctx, func(ctx context.Context) error {
		j, err := newJob(c, req)
		if err != nil {
			return err
		}
		defer j.close()
		if err := j.identify(ctx); err != nil {
			return err
		}
		return verb(j, ctx)
	}))
}

// verbError gives a verb's own exit code to what would have stopped a launch.
func verbError(err error) error {
	failure, ok := errors.AsType[*Error](asError(err))
	if !ok {
		return nil
	}
	if failure.Code == fault.NoLaunch {
		failure.Code = fault.Failed
	}
	return failure
}
